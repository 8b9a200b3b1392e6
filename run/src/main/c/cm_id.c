/* RDMA CM's IDs: their life, their addresses and their connections. */
#include <stdlib.h>

#include "cm.h"

/* A thread that loses the race to open something closes its own again. */
static int open_shared_context(struct session *session) {
    if (!session->cm_context) {
        struct ibv_device **devices = ibv_get_device_list(NULL);
        struct ibv_context *none = NULL, *context = devices ? ibv_open_device(devices[0]) : NULL;
        int error = errno;
        ibv_free_device_list(devices);
        if (!context) {
            return error;
        }
        if (!atomic_compare_exchange_strong(&session->cm_context, &none, context)) {
            ibv_close_device(context);
        }
    }
    if (!session->cm_pd) {
        struct ibv_pd *none = NULL, *pd = ibv_alloc_pd(session->cm_context);
        if (!pd) {
            return errno;
        }
        if (!atomic_compare_exchange_strong(&session->cm_pd, &none, pd)) {
            ibv_dealloc_pd(pd);
        }
    }
    return 0;
}

int attach_to_device(struct rdma_cm_id *id) {
    struct session *session = ((struct cm_id *)id)->object.session;
    int error = open_shared_context(session);
    if (!error && !id->verbs) {
        id->verbs = session->cm_context;
        id->pd = session->cm_pd;
        id->port_num = PORT_NUMBER;
        id->route.addr.addr.ibaddr.pkey = DEFAULT_PKEY;
    }
    return error;
}

struct ibv_context **rdma_get_devices(int *count) {
    struct session *session = session_get();
    struct ibv_context **list = session && !as_errno(open_shared_context(session)) ? calloc(2, sizeof *list) : NULL;
    if (list) {
        list[0] = session->cm_context;
    }
    if (count) {
        *count = list != NULL;
    }
    return list;
}

void rdma_free_devices(struct ibv_context **list) {
    free(list);
}

int rdma_create_id(struct rdma_event_channel *given, struct rdma_cm_id **result, void *context,
                   enum rdma_port_space space) {
    if (space != RDMA_PS_TCP && space != RDMA_PS_UDP) {
        return as_minus_one(EOPNOTSUPP);
    }
    struct cm_channel *channel = (struct cm_channel *)(given ? given : rdma_create_event_channel());
    if (!channel) {
        return -1;
    }
    struct cm_id *id = calloc(1, sizeof *id);
    struct message message = REQUEST(CALL_CREATE_ID, channel->handle, space == RDMA_PS_UDP);
    int error = id ? call(channel->session, &message) : ENOMEM;
    error = error ? error : object_add(&id->object, channel->session, next(&message));
    if (error) {
        if (!given) {
            rdma_destroy_event_channel(&channel->verbs);
        }
        free(id);
        return as_minus_one(error);
    }
    id->is_synchronous = !given;
    id->verbs = (struct rdma_cm_id){.channel = &channel->verbs,
                                    .context = context,
                                    .ps = space,
                                    .qp_type = space == RDMA_PS_UDP ? IBV_QPT_UD : IBV_QPT_RC};
    *result = &id->verbs;
    return 0;
}

int rdma_destroy_id(struct rdma_cm_id *verbs) {
    struct cm_id *id = (struct cm_id *)verbs;
    forget_event(verbs);
    int error = object_destroy(&id->object);
    if (!error) {
        if (id->is_synchronous) {
            rdma_destroy_event_channel(verbs->channel);
        }
        free(id);
    }
    return as_minus_one(error);
}

int rdma_migrate_id(struct rdma_cm_id *verbs, struct rdma_event_channel *given) {
    struct cm_id *id = (struct cm_id *)verbs;
    if (!given && id->is_synchronous) {
        return as_minus_one(EINVAL);
    }
    struct rdma_event_channel *channel = given ? given : rdma_create_event_channel();
    if (!channel) {
        return -1;
    }
    int error = call_on(verbs, &REQUEST(CALL_MIGRATE_ID, handle_of(verbs), ((struct cm_channel *)channel)->handle));
    if (error) {
        if (!given) {
            rdma_destroy_event_channel(channel);
        }
        return as_minus_one(error);
    }
    if (id->is_synchronous) {
        forget_event(verbs);
        rdma_destroy_event_channel(verbs->channel);
    }
    id->is_synchronous = !given;
    verbs->channel = channel;
    return 0;
}

int rdma_set_option(struct rdma_cm_id *id, int level, int name, void *value, size_t length) {
    if (level != RDMA_OPTION_ID) {
        return as_minus_one(EOPNOTSUPP);
    }
    bool is_byte = name == RDMA_OPTION_ID_TOS || name == RDMA_OPTION_ID_ACK_TIMEOUT;
    if (length != (is_byte ? sizeof(uint8_t) : sizeof(int))) {
        return as_minus_one(EINVAL);
    }
    return as_minus_one(
        call_on(id, &REQUEST(CALL_SET_OPTION, handle_of(id), name, is_byte ? *(uint8_t *)value : *(int *)value)));
}

static bool is_wildcard(const union ibv_gid *gid) {
    union ibv_gid any_ipv4 = gid_of_ipv4(INADDR_ANY), any = {0};
    return !memcmp(gid, &any_ipv4, sizeof *gid) || !memcmp(gid, &any, sizeof *gid);
}

/* For the calls whose reply is the ID's own address. */
static int call_to_bind(struct rdma_cm_id *id, struct message *message) {
    struct rdma_addr *addresses = &id->route.addr;
    int error = call_on(id, message);
    if (error) {
        return error;
    }
    next_address(message, &addresses->src_storage, &addresses->addr.ibaddr.sgid);
    return is_wildcard(&addresses->addr.ibaddr.sgid) ? 0 : attach_to_device(id);
}

int rdma_bind_addr(struct rdma_cm_id *id, struct sockaddr *address) {
    struct message message = REQUEST(CALL_BIND_ADDR, handle_of(id));
    int error = address && address->sa_family != AF_UNSPEC ? put_address(&message, address) : EINVAL;
    return as_minus_one(error ? error : call_to_bind(id, &message));
}

int rdma_listen(struct rdma_cm_id *id, int backlog) {
    return as_minus_one(call_to_bind(id, &REQUEST(CALL_LISTEN, handle_of(id), backlog)));
}

/* Once the call is made, another thread may take its event and destroy the ID. */
static int call_and_await(struct rdma_cm_id *id, struct message *message, bool brings_event) {
    bool waits = brings_event && ((struct cm_id *)id)->is_synchronous;
    int error = call_on(id, message);
    return as_minus_one(error || !waits ? error : await_outcome(id));
}

int rdma_resolve_addr(struct rdma_cm_id *id, struct sockaddr *source, struct sockaddr *destination, int timeout_ms) {
    struct message message = REQUEST(CALL_RESOLVE_ADDR, handle_of(id));
    int error = destination && destination->sa_family != AF_UNSPEC ? put_address(&message, source) : EINVAL;
    error = error ? error : put_address(&message, destination);
    PUT(&message, timeout_ms);
    return error ? as_minus_one(error) : call_and_await(id, &message, true);
}

int rdma_resolve_route(struct rdma_cm_id *id, int) {
    return call_and_await(id, &REQUEST(CALL_RESOLVE_ROUTE, handle_of(id)), true);
}

/* A ConnectParameters. */
static struct message request_with(enum call call, struct rdma_cm_id *id, const struct rdma_conn_param *given) {
    static const struct rdma_conn_param utmost = {.responder_resources = RDMA_MAX_RESP_RES,
                                                  .initiator_depth = RDMA_MAX_INIT_DEPTH,
                                                  .retry_count = 7,
                                                  .rnr_retry_count = 7};
    const struct rdma_conn_param *wanted = given ? given : &utmost;
    bool is_connected = id->ps != RDMA_PS_UDP; /* If not, programs leave most fields uninitialised. */
    struct message message =
        REQUEST(call, handle_of(id), id->qp ? id->qp->handle : 0, id->qp ? 0 : wanted->qp_num, wanted->srq,
                is_connected ? wanted->responder_resources : 0, is_connected ? wanted->initiator_depth : 0,
                wanted->retry_count, wanted->rnr_retry_count);
    put_data(&message, wanted->private_data, wanted->private_data_len);
    return message;
}

int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *parameters) {
    struct message message = request_with(CALL_CONNECT, id, parameters);
    return call_and_await(id, &message, true);
}

int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *parameters) {
    struct message message = request_with(CALL_ACCEPT, id, parameters);
    forget_event(id);
    return call_and_await(id, &message, id->ps != RDMA_PS_UDP);
}

int rdma_reject(struct rdma_cm_id *id, const void *private_data, uint8_t length) {
    struct message message = REQUEST(CALL_REJECT, handle_of(id));
    put_data(&message, private_data, length);
    return call_and_await(id, &message, false);
}

int rdma_establish(struct rdma_cm_id *id) {
    return call_and_await(id, &REQUEST(CALL_ESTABLISH, handle_of(id)), false);
}

int rdma_disconnect(struct rdma_cm_id *id) {
    struct message message = REQUEST(CALL_DISCONNECT, handle_of(id));
    bool waits = ((struct cm_id *)id)->is_synchronous && !((struct cm_id *)id)->has_ended;
    int error = call_on(id, &message);
    return as_minus_one(error || !waits || !next(&message) ? error : await_outcome(id));
}

int rdma_init_qp_attr(struct rdma_cm_id *id, struct ibv_qp_attr *attr, int *mask) {
    struct message message = REQUEST(CALL_INIT_QP_ATTR, handle_of(id), attr->qp_state);
    int error = call_on(id, &message);
    if (!error) {
        *mask = next_qp_attr(&message, attr);
    }
    return as_minus_one(error);
}
