/* RDMA CM's event channels and events. */
#include <stdlib.h>
#include <unistd.h>

#include "cm.h"

struct cm_event {
    struct rdma_cm_event verbs;
    struct object *counted_against; /* For a request, its listener. */
    uint8_t private_data[UINT8_MAX];
};

/* Programs destroy a channel while another thread waits on it, or is about to. With a kernel that does no harm. */
static pthread_mutex_t channels_lock = PTHREAD_MUTEX_INITIALIZER;
static struct cm_channel *channels;

static void free_lock_in_child(void) {
    pthread_mutex_init(&channels_lock, NULL);
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, free_lock_in_child);
}

struct rdma_event_channel *rdma_create_event_channel(void) {
    struct session *session = session_get();
    struct cm_channel *channel = session ? malloc(sizeof *channel) : NULL;
    if (!channel) {
        return NULL;
    }
    struct message message = REQUEST(CALL_CREATE_EVENT_CHANNEL);
    int fd;
    int error = call_for_fd(session, &message, &fd);
    if (error) {
        free(channel);
        return fail_with(error);
    }
    pthread_mutex_lock(&channels_lock);
    *channel =
        (struct cm_channel){.verbs.fd = fd, .session = session, .handle = next(&message), .users = 1, .next = channels};
    channels = channel;
    pthread_mutex_unlock(&channels_lock);
    return &channel->verbs;
}

/* Where the list points to it, or its end. */
static struct cm_channel **link_to(void *channel) {
    struct cm_channel **link = &channels;
    while (*link && *link != channel) {
        link = &(*link)->next;
    }
    return link;
}

static bool hold(struct cm_channel *channel) {
    pthread_mutex_lock(&channels_lock);
    bool exists = *link_to(channel);
    if (exists) {
        channel->users++;
    }
    pthread_mutex_unlock(&channels_lock);
    return exists;
}

static void let_go(void *held) {
    struct cm_channel *channel = held;
    pthread_mutex_lock(&channels_lock);
    bool was_last = --channel->users == 0;
    if (was_last) {
        *link_to(channel) = channel->next;
    }
    pthread_mutex_unlock(&channels_lock);
    if (was_last) {
        destroy(channel->session, channel->handle);
        close(channel->verbs.fd);
        free(channel);
    }
}

void rdma_destroy_event_channel(struct rdma_event_channel *channel) {
    let_go(channel);
}

static void keep_path(struct cm_id *id, const struct ibv_ah_attr *way) {
    enum { EXACTLY = 2 };
    struct rdma_ib_addr *ends = &id->verbs.route.addr.addr.ibaddr;
    id->path = (struct ibv_sa_path_rec){
        .dgid = ends->dgid,
        .sgid = ends->sgid,
        .flow_label = htonl(way->grh.flow_label),
        .hop_limit = way->grh.hop_limit,
        .traffic_class = way->grh.traffic_class,
        .reversible = 1,
        .numb_path = 1,
        .pkey = DEFAULT_PKEY,
        .mtu_selector = EXACTLY,
        .mtu = path_mtu_code(&id->object.session->device),
    };
    id->verbs.route.path_rec = &id->path;
    id->verbs.route.num_paths = 1;
}

/* The rest of a CmEvent, after its listener. */
static void read_details(struct cm_event *event, struct message *message) {
    struct cm_id *id = (struct cm_id *)event->verbs.id;
    enum rdma_cm_event_type type = event->verbs.event;
    struct rdma_addr known;
    bool is_news = type == RDMA_CM_EVENT_CONNECT_REQUEST || type == RDMA_CM_EVENT_ADDR_RESOLVED;
    next_addresses(message, is_news ? &id->verbs.route.addr : &known);
    struct rdma_ud_param datagrams = {0};
    struct rdma_conn_param connection = {0};
    next_ah_attr(message, &datagrams.ah_attr);
    datagrams.qp_num = connection.qp_num = next(message);
    datagrams.qkey = next(message);
    connection.responder_resources = next(message);
    connection.initiator_depth = next(message);
    connection.retry_count = next(message);
    connection.rnr_retry_count = next(message);
    connection.srq = next(message);
    datagrams.private_data_len = connection.private_data_len = next(message);
    next_bytes(message, event->private_data, connection.private_data_len);
    datagrams.private_data = connection.private_data = connection.private_data_len ? event->private_data : NULL;
    if (id->verbs.ps == RDMA_PS_UDP) {
        event->verbs.param.ud = datagrams;
    } else {
        event->verbs.param.conn = connection;
    }
    if (type == RDMA_CM_EVENT_ROUTE_RESOLVED || type == RDMA_CM_EVENT_CONNECT_REQUEST) {
        keep_path(id, &datagrams.ah_attr);
    } else if (type == RDMA_CM_EVENT_ESTABLISHED && id->verbs.qp) {
        id->verbs.qp->state = IBV_QPS_RTS;
    }
    id->has_ended |= type == RDMA_CM_EVENT_DISCONNECTED || type == RDMA_CM_EVENT_REJECTED ||
                     type == RDMA_CM_EVENT_UNREACHABLE || type == RDMA_CM_EVENT_CONNECT_ERROR;
}

/* The service has made a new ID for a request. The caller holds the objects' lock. */
static struct rdma_cm_id *adopt(struct cm_id *listener, uint32_t handle) {
    struct session *session = listener->object.session;
    struct cm_id *id = calloc(1, sizeof *id);
    if (!id) {
        destroy(session, handle);
        return NULL;
    }
    struct rdma_cm_id *parent = &listener->verbs;
    id->verbs = (struct rdma_cm_id){
        .channel = parent->channel, .context = parent->context, .ps = parent->ps, .qp_type = parent->qp_type};
    if (object_add_locked(&id->object, session, handle)) {
        free(id);
        return NULL;
    }
    return &id->verbs;
}

/* Gives up the objects' lock, which the caller holds. */
static int read_event(struct session *session, struct message *message, struct rdma_cm_event **result) {
    uint32_t handle = next(message);
    struct rdma_cm_event head = {.event = next(message)};
    head.status = next(message);
    uint32_t listener = next(message);
    struct object *subject = object_for_event(session, listener ? listener : handle);
    struct cm_id *known = CONTAINER_OF(subject, struct cm_id, object);
    head.id = listener ? adopt(known, handle) : &known->verbs;
    head.listen_id = listener ? &known->verbs : NULL;
    pthread_mutex_unlock(&session->objects_lock);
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
    read_details(event, message);
    *result = &event->verbs;
    return 0;
}

int rdma_get_cm_event(struct rdma_event_channel *verbs, struct rdma_cm_event **event) {
    struct cm_channel *channel = (struct cm_channel *)verbs;
    if (!hold(channel)) {
        return as_minus_one(EBADF);
    }
    int error;
    pthread_cleanup_push(let_go, channel);
    struct message message;
    error = take_event(channel->session, channel->handle, verbs->fd, &message);
    error = error ? error : read_event(channel->session, &message, event);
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
