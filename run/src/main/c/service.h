/* This process's connection to the service. A function that returns int returns 0 or an errno. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "protocol.h"
#include "ring.h"

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

/* For example, REQUEST(query_gid, .index = 1). The fields that are not named are zero. */
#define REQUEST(name, ...) ((struct request){.call = CALL_##name, .name = {__VA_ARGS__}})

struct service {
    int socket;
    int doorbell;
    pthread_mutex_t call_lock;
    struct device_attributes device;

    /* True once the service has ended or has disconnected us. Also true in a child of the process that connected. */
    atomic_bool is_lost;
    _Atomic uint64_t last_heartbeat;
    _Atomic int64_t last_check_ms;

    pthread_mutex_t post_lock;
    struct ring posts;

    /* The objects that events can name, by handle. */
    pthread_mutex_t objects_lock;
    pthread_cond_t event_acknowledged;
    void *objects;

    /* The context and the PD that all RDMA CM IDs share. */
    struct ibv_context *_Atomic cm_context;
    struct ibv_pd *_Atomic cm_pd;
};

/* Connects on first use. Returns NULL and sets errno if the connection fails. */
struct service *service_get(void);

/* Sends the request and waits for the reply. A caller that needs only the errno passes NULL as the reply. */
int call(struct service *service, const struct request *request, struct reply *reply);

/* Repeats the call while the service waits for ARP, and keeps the request's waited_ms field up to date. No lock is held
 * between the attempts, so other threads can make calls. */
int call_with_route(struct service *service, struct request *request, uint64_t *waited_ms, struct reply *reply);

/* Always asks the service, because the port's state, MTU and speed may have changed. */
int query_device(struct service *service, struct device_attributes *device);

/* Makes a call that creates an object and returns a descriptor for that object. */
int call_for_fd(struct service *service, const struct request *request, struct created_with_fd *created, int *fd);

/* Succeeds if the service is lost, so that a program can still free its objects. */
int destroy(struct service *service, uint32_t handle);

/* Maps the file and closes its descriptor. Returns NULL on failure. */
void *map_shared(int fd, size_t length);

/* Wakes the engine after a post. Makes a system call only if the engine sleeps. */
void service_ring_doorbell(struct service *service);

/* Cheap enough for a polling loop: makes a system call only if the engine's heartbeat has stopped changing. */
bool service_is_lost(struct service *service);

/* Asks the kernel whether the service has closed the socket. */
bool service_has_hung_up(struct service *service);

static inline void *fail_with(int error) {
    errno = error;
    return NULL;
}

/* Some verbs return an error number, but programs read errno too, so this sets both. */
static inline int as_errno(int error) {
    if (error) {
        errno = error;
    }
    return error;
}

static inline int as_minus_one(int error) {
    return as_errno(error) ? -1 : 0;
}
