/* The library's side of RDMA CM. A function that returns int returns 0 or an errno, unless it is one of rdma_*. */
#pragma once

#include <rdma/rdma_verbs.h>

#include "verbs.h"

struct cm_channel {
    struct rdma_event_channel verbs;
    struct service *service;
    uint32_t handle;
    unsigned users; /* One for the owner, and one for each thread that waits on the channel. */
    struct cm_channel *next;
};

struct cm_id {
    struct rdma_cm_id verbs;
    struct object object;
    struct ibv_sa_path_rec path;
    bool is_synchronous; /* The ID has its own channel, and each call waits for its event. */
    bool has_ended;
    struct membership *memberships; /* Guarded by objects_lock. */

    /* For a listener from rdma_create_ep: the QP to give each request. */
    bool makes_qps;
    struct ibv_qp_init_attr qp_attr;
};

static inline int call_on(struct rdma_cm_id *id, const struct request *request, struct reply *reply) {
    return call(((struct cm_id *)id)->object.service, request, reply);
}

static inline uint32_t handle_of(struct rdma_cm_id *id) {
    return ((struct cm_id *)id)->object.handle;
}

/* Gives the ID the context and the PD that all IDs share. */
int attach_to_device(struct rdma_cm_id *id);

/* For a synchronous ID, waits for the outcome of the call just made, and keeps the event in the ID. */
int await_outcome(struct rdma_cm_id *id);

/* Completes the event of a join, and attaches the ID's QP to the group. */
void on_joined(struct rdma_cm_event *event);

void detach_from_groups(struct rdma_cm_id *id);

void leave_all_groups(struct rdma_cm_id *id);

/* Makes the call, and for a synchronous ID waits for the event that it brings. Returns 0, or -1 with errno set. */
int call_and_await(struct rdma_cm_id *id, const struct request *request, bool brings_event);

void forget_event(struct rdma_cm_id *id);

/* NULL, or an address with the family AF_UNSPEC, gives the wildcard address. */
int to_cm_address(const struct sockaddr *address, struct cm_address *result);
void from_cm_address(const struct cm_address *from, struct sockaddr_storage *address, union ibv_gid *gid);
