/* This process's connection to the service. A function that returns int returns 0 or an errno. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "message.h"
#include "ring.h"

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

/* In the order of Adapter.describe. */
struct device_facts {
    uint64_t guid, path_mtu_bytes, speed_mbps, gids, interface_index, is_up;
    uint64_t max_qps, max_queue_depth, max_cq_depth, max_reads;
    uint64_t max_message_bytes, max_region_bytes, max_objects, max_mappings;
};

struct session {
    int socket;
    int doorbell;
    pthread_mutex_t call_lock;
    struct device_facts device;

    /* The service has died or thrown us out, or this is a child of the process that connected. */
    atomic_bool is_lost;
    _Atomic uint64_t last_heartbeat;
    _Atomic int64_t last_check_ms;

    pthread_mutex_t post_lock;
    struct ring posts;

    /* The objects that events can name, by handle. */
    pthread_mutex_t objects_lock;
    pthread_cond_t event_acknowledged;
    void *objects;

    /* What RDMA CM's IDs share. */
    struct ibv_context *_Atomic cm_context;
    struct ibv_pd *_Atomic cm_pd;
};

/* Connects on first use. NULL, with errno set, if it cannot. */
struct session *session_get(void);

/* Sends the request, and replaces it with the reply. */
int call(struct session *session, struct message *message);

/* The same for a call that may have to wait for ARP. It holds no lock meanwhile, so other threads' calls go on. */
int call_with_route(struct session *session, struct message *message);

/* Asks anew, since the port's state, MTU and speed may have changed. */
int query_facts(struct session *session, struct device_facts *facts);

/* The same for a call that creates something, and whose reply brings a descriptor with its handle. */
int call_for_fd(struct session *session, struct message *message, int *fd);

/* What a lost service held counts as destroyed, so that a program can clean up. */
int destroy(struct session *session, uint32_t handle);

/* Maps the whole of it, and closes it. NULL if it cannot. */
void *map_shared(int fd, size_t length);

/* Comes after posts. It makes a system call only if the engine sleeps. */
void session_ring_doorbell(struct session *session);

/* For a caller who waits for the engine. It makes a system call only if the engine has long been still. */
bool session_is_lost(struct session *session);

/* For a caller whose descriptor has come to its end. */
bool session_has_hung_up(struct session *session);

static inline void *fail_with(int error) {
    errno = error;
    return NULL;
}

/* Some verbs return an errno, and callers look at errno too. */
static inline int as_errno(int error) {
    if (error) {
        errno = error;
    }
    return error;
}

static inline int as_minus_one(int error) {
    return as_errno(error) ? -1 : 0;
}
