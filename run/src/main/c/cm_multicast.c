/* The multicast groups of an RDMA CM ID. */
#include <stdlib.h>

#include "cm.h"

struct membership {
    union ibv_gid group;
    void *context;
    bool only_sends;
    struct ibv_qp *attached;
    struct membership *next;
};

static pthread_mutex_t *lock_of(struct rdma_cm_id *id) {
    return &((struct cm_id *)id)->object.service->objects_lock;
}

/* Returns the link that points to the group's entry, or the list's final NULL link. */
static struct membership **link_to(struct rdma_cm_id *id, const union ibv_gid *group) {
    struct membership **link = &((struct cm_id *)id)->memberships;
    while (*link && memcmp(&(*link)->group, group, sizeof *group)) {
        link = &(*link)->next;
    }
    return link;
}

static void detach(struct membership *membership) {
    if (membership->attached) {
        ibv_detach_mcast(membership->attached, &membership->group, 0);
        membership->attached = NULL;
    }
}

static int leave(struct rdma_cm_id *id, union ibv_gid group) {
    pthread_mutex_lock(lock_of(id));
    struct membership **link = link_to(id, &group), *membership = *link;
    if (membership) {
        *link = membership->next;
        detach(membership);
        free(membership);
    }
    pthread_mutex_unlock(lock_of(id));
    return membership ? 0 : EADDRNOTAVAIL;
}

static int join(struct rdma_cm_id *id, struct sockaddr *address, bool only_sends, void *context) {
    struct cm_address group;
    int error = to_cm_address(address, &group);
    struct membership *membership = error ? fail_with(error) : malloc(sizeof *membership);
    if (!membership) {
        return -1;
    }
    pthread_mutex_lock(lock_of(id));
    struct membership **link = link_to(id, &group.gid);
    bool is_new = !*link;
    if (is_new) {
        *membership = (struct membership){.group = group.gid, .context = context, .only_sends = only_sends};
        *link = membership;
    }
    pthread_mutex_unlock(lock_of(id));
    if (!is_new) {
        free(membership);
        return as_minus_one(EADDRINUSE);
    }
    if (call_and_await(id, &REQUEST(join_multicast, .id = handle_of(id), .group = group.gid), true)) {
        error = errno;
        leave(id, group.gid);
    }
    return as_minus_one(error);
}

int rdma_join_multicast(struct rdma_cm_id *id, struct sockaddr *address, void *context) {
    return join(id, address, false, context);
}

int rdma_join_multicast_ex(struct rdma_cm_id *id, struct rdma_cm_join_mc_attr_ex *attr, void *context) {
    uint32_t flags =
        attr->comp_mask & RDMA_CM_JOIN_MC_ATTR_JOIN_FLAGS ? attr->join_flags : RDMA_MC_JOIN_FLAG_FULLMEMBER;
    if (!(attr->comp_mask & RDMA_CM_JOIN_MC_ATTR_ADDRESS) || flags > RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER) {
        return as_minus_one(EINVAL);
    }
    return join(id, attr->addr, flags == RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER, context);
}

void on_joined(struct rdma_cm_event *event) {
    struct rdma_cm_id *id = event->id;
    pthread_mutex_lock(lock_of(id));
    struct membership *membership = *link_to(id, &event->param.ud.ah_attr.grh.dgid);
    int error = membership ? 0 : EADDRNOTAVAIL; /* The program has left the group since. */
    if (membership) {
        event->param.ud.private_data = membership->context;
        if (id->qp && !membership->only_sends) {
            error = ibv_attach_mcast(id->qp, &membership->group, 0);
            membership->attached = error ? NULL : id->qp;
        }
    }
    pthread_mutex_unlock(lock_of(id));
    if (error) {
        event->event = RDMA_CM_EVENT_MULTICAST_ERROR;
        event->status = -error;
    }
}

int rdma_leave_multicast(struct rdma_cm_id *id, struct sockaddr *address) {
    struct cm_address group;
    int error = to_cm_address(address, &group);
    return as_minus_one(error ? error : leave(id, group.gid));
}

void detach_from_groups(struct rdma_cm_id *id) {
    pthread_mutex_lock(lock_of(id));
    for (struct membership *each = ((struct cm_id *)id)->memberships; each; each = each->next) {
        detach(each);
    }
    pthread_mutex_unlock(lock_of(id));
}

void leave_all_groups(struct rdma_cm_id *id) {
    while (((struct cm_id *)id)->memberships) {
        leave(id, ((struct cm_id *)id)->memberships->group);
    }
}
