/* RDMA CM's event channels and events. */
#include <stdlib.h>
#include <unistd.h>

#include "cm.h"

struct cm_event {
    struct rdma_cm_event verbs;
    struct object *counted_against; /* The event's ID, or the listener for a connection request. */
    uint8_t private_data[UINT8_MAX];
};

/* Programs destroy a channel while another thread waits on it or is about to, which the real librdmacm tolerates. We
 * therefore list the live channels, and free a channel only when its last user has finished. */
static pthread_mutex_t channels_lock = PTHREAD_MUTEX_INITIALIZER;
static struct cm_channel *channels;

static void reset_lock_in_child(void) {
    pthread_mutex_init(&channels_lock, NULL);
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, reset_lock_in_child);
}

struct rdma_event_channel *rdma_create_event_channel(void) {
    struct service *service = service_get();
    struct cm_channel *channel = service ? malloc(sizeof *channel) : NULL;
    if (!channel) {
        return NULL;
    }
    struct created_with_fd created;
    int fd;
    int error = call_for_fd(service, &REQUEST(create_event_channel), &created, &fd);
    if (error) {
        free(channel);
        return fail_with(error);
    }
    pthread_mutex_lock(&channels_lock);
    *channel =
        (struct cm_channel){.verbs.fd = fd, .service = service, .handle = created.handle, .users = 1, .next = channels};
    channels = channel;
    pthread_mutex_unlock(&channels_lock);
    return &channel->verbs;
}

/* Returns the link that points to the channel, or the list's final NULL link if the channel is not listed. */
static struct cm_channel **link_to(void *channel) {
    struct cm_channel **link = &channels;
    while (*link && *link != channel) {
        link = &(*link)->next;
    }
    return link;
}

static bool retain_channel(struct cm_channel *channel) {
    pthread_mutex_lock(&channels_lock);
    bool exists = *link_to(channel);
    if (exists) {
        channel->users++;
    }
    pthread_mutex_unlock(&channels_lock);
    return exists;
}

static void release_channel(void *held) {
    struct cm_channel *channel = held;
    pthread_mutex_lock(&channels_lock);
    bool was_last = --channel->users == 0;
    if (was_last) {
        *link_to(channel) = channel->next;
    }
    pthread_mutex_unlock(&channels_lock);
    if (was_last) {
        destroy(channel->service, channel->handle);
        close(channel->verbs.fd);
        free(channel);
    }
}

void rdma_destroy_event_channel(struct rdma_event_channel *channel) {
    release_channel(channel);
}

static void keep_path(struct cm_id *id, const struct ibv_ah_attr *path) {
    enum { EXACTLY = 2 };
    struct rdma_ib_addr *ends = &id->verbs.route.addr.addr.ibaddr;
    id->path = (struct ibv_sa_path_rec){
        .dgid = ends->dgid,
        .sgid = ends->sgid,
        .flow_label = htonl(path->grh.flow_label),
        .hop_limit = path->grh.hop_limit,
        .traffic_class = path->grh.traffic_class,
        .reversible = 1,
        .numb_path = 1,
        .pkey = DEFAULT_PKEY,
        .mtu_selector = EXACTLY,
        .mtu = path_mtu_code(&id->object.service->device),
    };
    id->verbs.route.path_rec = &id->path;
    id->verbs.route.num_paths = 1;
}

static void read_details(struct cm_event *event, const struct cm_details *details) {
    struct cm_id *id = (struct cm_id *)event->verbs.id;
    enum rdma_cm_event_type type = event->verbs.event;
    if (type == RDMA_CM_EVENT_CONNECT_REQUEST || type == RDMA_CM_EVENT_ADDR_RESOLVED) {
        struct rdma_addr *addresses = &id->verbs.route.addr;
        from_cm_address(&details->local, &addresses->src_storage, &addresses->addr.ibaddr.sgid);
        from_cm_address(&details->remote, &addresses->dst_storage, &addresses->addr.ibaddr.dgid);
    }
    uint8_t length = details->private_data.length;
    void *data = length ? memcpy(event->private_data, details->private_data.bytes, length) : NULL;
    struct ibv_ah_attr path = to_ah_attr(&details->path);
    if (id->verbs.ps == RDMA_PS_UDP) {
        event->verbs.param.ud = (struct rdma_ud_param){.private_data = data,
                                                       .private_data_len = length,
                                                       .ah_attr = path,
                                                       .qp_num = details->qpn,
                                                       .qkey = details->qkey};
    } else {
        event->verbs.param.conn = (struct rdma_conn_param){.private_data = data,
                                                           .private_data_len = length,
                                                           .responder_resources = details->responder_resources,
                                                           .initiator_depth = details->initiator_depth,
                                                           .retry_count = details->retries,
                                                           .rnr_retry_count = details->rnr_retries,
                                                           .srq = details->uses_srq,
                                                           .qp_num = details->qpn};
    }
    if (type == RDMA_CM_EVENT_ROUTE_RESOLVED || type == RDMA_CM_EVENT_CONNECT_REQUEST) {
        keep_path(id, &path);
    } else if (type == RDMA_CM_EVENT_ESTABLISHED && id->verbs.qp) {
        id->verbs.qp->state = IBV_QPS_RTS;
    } else if (type == RDMA_CM_EVENT_MULTICAST_JOIN) {
        on_joined(&event->verbs);
    }
    id->has_ended |= type == RDMA_CM_EVENT_DISCONNECTED || type == RDMA_CM_EVENT_REJECTED ||
                     type == RDMA_CM_EVENT_UNREACHABLE || type == RDMA_CM_EVENT_CONNECT_ERROR;
}

/* Creates our half of the ID that the service made for a connection request. The caller holds objects_lock. */
static struct rdma_cm_id *new_id_for_request(struct cm_id *listener, uint32_t handle) {
    struct service *service = listener->object.service;
    struct cm_id *id = calloc(1, sizeof *id);
    if (!id) {
        destroy(service, handle);
        return NULL;
    }
    struct rdma_cm_id *parent = &listener->verbs;
    id->verbs = (struct rdma_cm_id){
        .channel = parent->channel, .context = parent->context, .ps = parent->ps, .qp_type = parent->qp_type};
    if (object_add_locked(&id->object, service, handle)) {
        free(id);
        return NULL;
    }
    return &id->verbs;
}

/* The caller holds objects_lock, and this function releases it. */
static int read_event(struct service *service, const struct taken_event *taken, struct rdma_cm_event **result) {
    uint32_t handle = taken->subject, listener = taken->cm.listener;
    struct rdma_cm_event head = {.event = taken->type, .status = taken->cm.status};
    struct object *subject = object_for_event(service, listener ? listener : handle);
    struct cm_id *known = CONTAINER_OF(subject, struct cm_id, object);
    head.id = listener ? new_id_for_request(known, handle) : &known->verbs;
    head.listen_id = listener ? &known->verbs : NULL;
    pthread_mutex_unlock(&service->objects_lock);
    struct cm_event *event = head.id ? calloc(1, sizeof *event) : NULL;
    int error = !event ? ENOMEM : listener || head.event == RDMA_CM_EVENT_ADDR_RESOLVED ? attach_to_device(head.id) : 0;
    if (!error && listener && known->is_synchronous && rdma_migrate_id(head.id, NULL)) {
        error = errno;
    }
    if (error) {
        if (listener && head.id) {
            rdma_destroy_id(head.id);
        }
        object_acknowledge(subject, 1);
        free(event);
        return error;
    }
    event->verbs = head;
    event->counted_against = subject;
    read_details(event, &taken->cm);
    *result = &event->verbs;
    return 0;
}

int rdma_get_cm_event(struct rdma_event_channel *verbs, struct rdma_cm_event **event) {
    struct cm_channel *channel = (struct cm_channel *)verbs;
    if (!retain_channel(channel)) {
        return as_minus_one(EBADF);
    }
    int error;
    pthread_cleanup_push(release_channel, channel);
    struct taken_event taken;
    error = take_event(channel->service, channel->handle, verbs->fd, &taken);
    error = error ? error : read_event(channel->service, &taken, event);
    pthread_cleanup_pop(true);
    return as_minus_one(error);
}

int rdma_ack_cm_event(struct rdma_cm_event *event) {
    if (!event) {
        return as_minus_one(EINVAL);
    }
    object_acknowledge(((struct cm_event *)event)->counted_against, 1);
    free(event);
    return 0;
}

void forget_event(struct rdma_cm_id *id) {
    if (id->event) {
        rdma_ack_cm_event(id->event);
        id->event = NULL;
    }
}

int await_outcome(struct rdma_cm_id *id) {
    if (!((struct cm_id *)id)->is_synchronous) {
        return 0;
    }
    forget_event(id);
    if (rdma_get_cm_event(id->channel, &id->event)) {
        return errno;
    }
    int status = id->event->status;
    return status > 0 ? ECONNREFUSED : -status;
}
