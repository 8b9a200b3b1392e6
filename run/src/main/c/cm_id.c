/* Creates, binds and connects RDMA CM's IDs. */
#include <stdlib.h>

#include "cm.h"

/* If two threads open the context or the PD at the same time, the slower thread closes its own again. */
static int open_shared_context(struct service *service) {
    if (!service->cm_context) {
        struct ibv_device **devices = ibv_get_device_list(NULL);
        struct ibv_context *none = NULL, *context = devices ? ibv_open_device(devices[0]) : NULL;
        int error = errno;
        ibv_free_device_list(devices);
        if (!context) {
            return error;
        }
        if (!atomic_compare_exchange_strong(&service->cm_context, &none, context)) {
            ibv_close_device(context);
        }
    }
    if (!service->cm_pd) {
        struct ibv_pd *none = NULL, *pd = ibv_alloc_pd(service->cm_context);
        if (!pd) {
            return errno;
        }
        if (!atomic_compare_exchange_strong(&service->cm_pd, &none, pd)) {
            ibv_dealloc_pd(pd);
        }
    }
    return 0;
}

int attach_to_device(struct rdma_cm_id *id) {
    struct service *service = ((struct cm_id *)id)->object.service;
    int error = open_shared_context(service);
    if (!error && !id->verbs) {
        id->verbs = service->cm_context;
        id->pd = service->cm_pd;
        id->port_num = PORT_NUMBER;
        id->route.addr.addr.ibaddr.pkey = DEFAULT_PKEY;
    }
    return error;
}

struct ibv_context **rdma_get_devices(int *count) {
    struct service *service = service_get();
    struct ibv_context **list = service && !as_errno(open_shared_context(service)) ? calloc(2, sizeof *list) : NULL;
    if (list) {
        list[0] = service->cm_context;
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
    struct request request = REQUEST(create_id, .channel = channel->handle, .is_for_datagrams = space == RDMA_PS_UDP);
    struct reply reply;
    int error = id ? call(channel->service, &request, &reply) : ENOMEM;
    error = error ? error : object_add(&id->object, channel->service, reply.create_id.handle);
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
    leave_all_groups(verbs);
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
    int error = call_on(
        verbs, &REQUEST(migrate_id, .id = handle_of(verbs), .channel = ((struct cm_channel *)channel)->handle), NULL);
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
    int number = is_byte ? *(uint8_t *)value : *(int *)value;
    return as_minus_one(call_on(id, &REQUEST(set_option, .id = handle_of(id), .name = name, .value = number), NULL));
}

static bool is_wildcard(const union ibv_gid *gid) {
    union ibv_gid any_ipv4 = gid_of_ipv4(INADDR_ANY), any = {0};
    return !memcmp(gid, &any_ipv4, sizeof *gid) || !memcmp(gid, &any, sizeof *gid);
}

static int set_source_address(struct rdma_cm_id *id, const struct cm_address *source) {
    struct rdma_addr *addresses = &id->route.addr;
    from_cm_address(source, &addresses->src_storage, &addresses->addr.ibaddr.sgid);
    return is_wildcard(&source->gid) ? 0 : attach_to_device(id);
}

int rdma_bind_addr(struct rdma_cm_id *id, struct sockaddr *address) {
    struct request request = REQUEST(bind_addr, .id = handle_of(id));
    struct reply reply;
    int error =
        address && address->sa_family != AF_UNSPEC ? to_cm_address(address, &request.bind_addr.address) : EINVAL;
    error = error ? error : call_on(id, &request, &reply);
    return as_minus_one(error ? error : set_source_address(id, &reply.bind_addr));
}

int rdma_listen(struct rdma_cm_id *id, int backlog) {
    struct reply reply;
    int error = call_on(id, &REQUEST(listen, .id = handle_of(id), .backlog = backlog), &reply);
    return as_minus_one(error ? error : set_source_address(id, &reply.listen));
}

/* Reads the ID before the call, because afterwards another thread may take the event and destroy the ID. */
int call_and_await(struct rdma_cm_id *id, const struct request *request, bool brings_event) {
    bool waits = brings_event && ((struct cm_id *)id)->is_synchronous;
    int error = call_on(id, request, NULL);
    return as_minus_one(error || !waits ? error : await_outcome(id));
}

int rdma_resolve_addr(struct rdma_cm_id *id, struct sockaddr *source, struct sockaddr *destination, int timeout_ms) {
    struct request request = REQUEST(resolve_addr, .id = handle_of(id), .timeout_ms = timeout_ms);
    int error = destination && destination->sa_family != AF_UNSPEC ? to_cm_address(source, &request.resolve_addr.source)
                                                                   : EINVAL;
    error = error ? error : to_cm_address(destination, &request.resolve_addr.destination);
    return error ? as_minus_one(error) : call_and_await(id, &request, true);
}

int rdma_resolve_route(struct rdma_cm_id *id, int) {
    return call_and_await(id, &REQUEST(resolve_route, .id = handle_of(id)), true);
}

static struct private_data to_private_data(const void *bytes, uint8_t length) {
    struct private_data data = {.length = bytes ? length : 0};
    if (bytes) {
        memcpy(data.bytes, bytes, length);
    }
    return data;
}

static struct conn_param to_conn_param(struct rdma_cm_id *id, const struct rdma_conn_param *given) {
    static const struct rdma_conn_param defaults = {.responder_resources = RDMA_MAX_RESP_RES,
                                                    .initiator_depth = RDMA_MAX_INIT_DEPTH,
                                                    .retry_count = 7,
                                                    .rnr_retry_count = 7};
    const struct rdma_conn_param *wanted = given ? given : &defaults;
    bool is_connected = id->ps != RDMA_PS_UDP; /* For datagrams, programs leave most fields uninitialised. */
    return (struct conn_param){
        .qp = id->qp ? id->qp->handle : 0,
        .qpn = id->qp ? 0 : wanted->qp_num,
        .uses_srq = wanted->srq,
        .responder_resources = is_connected ? wanted->responder_resources : 0,
        .initiator_depth = is_connected ? wanted->initiator_depth : 0,
        .retries = wanted->retry_count,
        .rnr_retries = wanted->rnr_retry_count,
        .private_data = to_private_data(wanted->private_data, wanted->private_data_len),
    };
}

int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *parameters) {
    struct request request = REQUEST(connect, .id = handle_of(id), .parameters = to_conn_param(id, parameters));
    return call_and_await(id, &request, true);
}

int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *parameters) {
    struct request request = REQUEST(accept, .id = handle_of(id), .parameters = to_conn_param(id, parameters));
    forget_event(id);
    return call_and_await(id, &request, id->ps != RDMA_PS_UDP);
}

int rdma_reject(struct rdma_cm_id *id, const void *private_data, uint8_t length) {
    struct request request =
        REQUEST(reject, .id = handle_of(id), .private_data = to_private_data(private_data, length));
    return call_and_await(id, &request, false);
}

int rdma_establish(struct rdma_cm_id *id) {
    return call_and_await(id, &REQUEST(establish, .id = handle_of(id)), false);
}

int rdma_disconnect(struct rdma_cm_id *id) {
    struct reply reply;
    bool waits = ((struct cm_id *)id)->is_synchronous && !((struct cm_id *)id)->has_ended;
    int error = call_on(id, &REQUEST(disconnect, .id = handle_of(id)), &reply);
    return as_minus_one(error || !waits || !reply.disconnect.event_follows ? error : await_outcome(id));
}

int rdma_init_qp_attr(struct rdma_cm_id *id, struct ibv_qp_attr *attr, int *mask) {
    struct reply reply;
    int error = call_on(id, &REQUEST(init_qp_attr, .id = handle_of(id), .state = attr->qp_state), &reply);
    if (!error) {
        *mask = reply.init_qp_attr.mask;
        *attr = to_qp_attr(&reply.init_qp_attr);
    }
    return as_minus_one(error);
}
