/* Queue pairs, apart from posting to them. */
#include <stdlib.h>

#include "verbs.h"

static const uint64_t SEND_OPERATIONS = IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM |
                                        IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM | IBV_QP_EX_WITH_RDMA_READ |
                                        IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP | IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD |
                                        IBV_QP_EX_WITH_LOCAL_INV | IBV_QP_EX_WITH_BIND_MW |
                                        IBV_QP_EX_WITH_SEND_WITH_INV | QP_WITH_FLUSH | QP_WITH_ATOMIC_WRITE;

/* Drivers grant more inline space than a program asks for, and some programs rely on that. */
enum { LEAST_INLINE_BYTES = 64 };

/* Every RDMA NIC allows at least one scatter entry, and programs that ask for none rely on that. */
struct queue queue_of(int32_t record_type, uint32_t depth, uint32_t entries, uint32_t inline_bytes) {
    return (struct queue){.record_type = record_type,
                          .depth = depth,
                          .max_entries = entries ? entries : 1,
                          .max_inline_bytes = inline_bytes};
}

struct queue_capacity capacity_of(const struct queue *queue) {
    return (struct queue_capacity){
        .depth = queue->depth, .max_entries = queue->max_entries, .max_inline_bytes = queue->max_inline_bytes};
}

static struct ibv_qp_cap cap_of(struct qp *qp) {
    return (struct ibv_qp_cap){
        .max_send_wr = qp->sends.depth,
        .max_recv_wr = qp->receives.depth,
        .max_send_sge = qp->sends.max_entries,
        .max_recv_sge = qp->receives.max_entries,
        .max_inline_data = qp->sends.max_inline_bytes,
    };
}

/* Completes a QP whose queues and public fields are set, or frees it. */
static struct ibv_qp *create_in_service(struct qp *qp, const struct request *request) {
    struct service *service = service_of(qp->verbs.context);
    struct reply reply; /* All the calls that give a QP have the same type of reply. */
    int error = call(service, request, &reply);
    error = error ? error : object_add(&qp->object, service, reply.create_qp.handle);
    if (error) {
        free(qp);
        return fail_with(error);
    }
    qp->verbs.handle = qp->object.handle;
    qp->verbs.qp_num = qp->sends.number = qp->receives.number = reply.create_qp.number;
    qp->slot = slot_at(service, reply.create_qp.slot);
    qp->sends.retired = &qp->slot->sends_retired;
    qp->receives.retired = &qp->slot->receives_retired;
    return &qp->verbs;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr) {
    bool only_sends = attr->qp_type == IBV_QPT_XRC_SEND;
    if (!only_sends && (attr->qp_type < IBV_QPT_RC || attr->qp_type > IBV_QPT_UD)) {
        return fail_with(attr->qp_type == IBV_QPT_XRC_RECV ? EINVAL : EOPNOTSUPP);
    }
    struct ibv_cq *receive_cq = only_sends ? attr->send_cq : attr->recv_cq;
    struct ibv_srq *srq = only_sends ? NULL : attr->srq;
    struct qp *qp = attr->send_cq && receive_cq ? calloc(1, sizeof *qp) : fail_with(EINVAL);
    if (!qp) {
        return NULL;
    }
    struct ibv_qp_cap *cap = &attr->cap;
    uint32_t inline_bytes = cap->max_inline_data < LEAST_INLINE_BYTES ? LEAST_INLINE_BYTES : cap->max_inline_data;
    qp->sends = queue_of(POST_TYPE_QP, cap->max_send_wr, cap->max_send_sge, inline_bytes);
    if (!srq && !only_sends) {
        qp->receives = queue_of(POST_TYPE_QP, cap->max_recv_wr, cap->max_recv_sge, 0);
    }
    qp->signals_all = attr->sq_sig_all;
    qp->verbs = (struct ibv_qp){
        .context = pd->context,
        .qp_context = attr->qp_context,
        .pd = pd,
        .send_cq = attr->send_cq,
        .recv_cq = only_sends ? NULL : receive_cq,
        .srq = srq,
        .qp_type = attr->qp_type,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
    };
    struct request request =
        REQUEST(create_qp, .pd = pd->handle, .send_cq = attr->send_cq->handle, .receive_cq = receive_cq->handle,
                .srq = srq ? srq->handle : 0, .type = attr->qp_type, .send = capacity_of(&qp->sends),
                .receive = capacity_of(&qp->receives));
    struct ibv_qp *created = create_in_service(qp, &request);
    if (created) {
        *cap = cap_of(qp);
    }
    return created;
}

static struct ibv_qp *xrc_target(struct ibv_context *context, void *qp_context, const struct request *request) {
    struct qp *qp = calloc(1, sizeof *qp);
    if (!qp) {
        return NULL;
    }
    qp->verbs = (struct ibv_qp){
        .context = context, .qp_context = qp_context, .qp_type = IBV_QPT_XRC_RECV, .mutex = PTHREAD_MUTEX_INITIALIZER};
    return create_in_service(qp, request);
}

struct ibv_qp *open_qp(struct ibv_context *context, struct ibv_qp_open_attr *attr) {
    uint32_t needed = IBV_QP_OPEN_ATTR_NUM | IBV_QP_OPEN_ATTR_XRCD | IBV_QP_OPEN_ATTR_TYPE;
    if ((attr->comp_mask & ~IBV_QP_OPEN_ATTR_CONTEXT) != needed || attr->qp_type != IBV_QPT_XRC_RECV || !attr->xrcd) {
        return fail_with(EINVAL);
    }
    return xrc_target(context, attr->comp_mask & IBV_QP_OPEN_ATTR_CONTEXT ? attr->qp_context : NULL,
                      &REQUEST(open_xrc_target, .xrcd = ((struct xrcd *)attr->xrcd)->handle, .qpn = attr->qp_num));
}

struct ibv_qp *create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr) {
    uint32_t mask = attr->comp_mask;
    bool wants_wr_calls = mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
    if (mask & ~(IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_XRCD | IBV_QP_INIT_ATTR_CREATE_FLAGS |
                 IBV_QP_INIT_ATTR_SEND_OPS_FLAGS) ||
        (mask & IBV_QP_INIT_ATTR_CREATE_FLAGS && attr->create_flags) ||
        (wants_wr_calls && attr->send_ops_flags & ~SEND_OPERATIONS)) {
        return fail_with(EOPNOTSUPP);
    }
    struct ibv_qp *qp;
    if (attr->qp_type == IBV_QPT_XRC_RECV && mask & IBV_QP_INIT_ATTR_XRCD && attr->xrcd) {
        qp = xrc_target(context, attr->qp_context,
                        &REQUEST(create_xrc_target, .handle = ((struct xrcd *)attr->xrcd)->handle));
    } else if (mask & IBV_QP_INIT_ATTR_PD && attr->pd) {
        /* The extended structure begins with the fields of the plain one. */
        qp = ibv_create_qp(attr->pd, (struct ibv_qp_init_attr *)attr);
    } else {
        return fail_with(EINVAL);
    }
    if (qp && wants_wr_calls) {
        install_wr_calls((struct ibv_qp_ex *)qp);
    }
    return qp;
}

struct ibv_qp_ex *ibv_qp_to_qp_ex(struct ibv_qp *verbs) {
    struct ibv_qp_ex *qp = (struct ibv_qp_ex *)verbs;
    return qp->wr_start ? qp : NULL;
}

/* As on a hardware NIC, resetting or destroying a QP removes its completions that were not polled yet. */
static void clean_cqs(struct ibv_qp *qp) {
    forget_completions(qp->send_cq, qp->qp_num);
    forget_completions(qp->recv_cq, qp->qp_num);
}

/* Each attribute's name in ibv_qp_attr_mask and in QpAttribute, and its field in ibv_qp_attr. */
// clang-format off
#define EACH_QP_ATTRIBUTE(DO) \
    DO(STATE, qp_state) \
    DO(CUR_STATE, cur_qp_state) \
    DO(EN_SQD_ASYNC_NOTIFY, en_sqd_async_notify) \
    DO(ACCESS_FLAGS, qp_access_flags) \
    DO(PKEY_INDEX, pkey_index) \
    DO(PORT, port_num) \
    DO(QKEY, qkey) \
    DO(PATH_MTU, path_mtu) \
    DO(TIMEOUT, timeout) \
    DO(RETRY_CNT, retry_cnt) \
    DO(RNR_RETRY, rnr_retry) \
    DO(RQ_PSN, rq_psn) \
    DO(MAX_QP_RD_ATOMIC, max_rd_atomic) \
    DO(MIN_RNR_TIMER, min_rnr_timer) \
    DO(SQ_PSN, sq_psn) \
    DO(MAX_DEST_RD_ATOMIC, max_dest_rd_atomic) \
    DO(PATH_MIG_STATE, path_mig_state) \
    DO(DEST_QPN, dest_qp_num)
// clang-format on

#define TO_VALUE(name, field) .values[QP_##name] = (mask & IBV_QP_##name) ? attr->field : 0,
#define TO_FIELD(name, field) .field = attributes->values[QP_##name],

/* Reads only the fields that the mask names, because programs leave the others uninitialised. */
static struct qp_values to_qp_values(const struct ibv_qp_attr *attr, int mask) {
    struct qp_values attributes = {.mask = mask, EACH_QP_ATTRIBUTE(TO_VALUE)};
    if (mask & IBV_QP_AV) {
        attributes.address = to_address_attributes(&attr->ah_attr);
    }
    return attributes;
}

struct ibv_qp_attr to_qp_attr(const struct qp_values *attributes) {
    return (struct ibv_qp_attr){.ah_attr = to_ah_attr(&attributes->address),
                                .sq_draining = attributes->is_draining,
                                EACH_QP_ATTRIBUTE(TO_FIELD)};
}

int ibv_modify_qp(struct ibv_qp *verbs, struct ibv_qp_attr *attr, int mask) {
    struct qp *qp = (struct qp *)verbs;
    struct request request = REQUEST(modify_qp, .qp = verbs->handle, .attributes = to_qp_values(attr, mask));
    int error = call_with_route(qp->object.service, &request, &request.modify_qp.waited_ms, NULL);
    if (!error && mask & IBV_QP_STATE) {
        verbs->state = attr->qp_state;
        if (verbs->state == IBV_QPS_RESET) {
            clean_cqs(verbs);
        }
    }
    return as_errno(error);
}

int ibv_query_qp(struct ibv_qp *verbs, struct ibv_qp_attr *attr, int, struct ibv_qp_init_attr *init) {
    struct qp *qp = (struct qp *)verbs;
    struct reply reply;
    int error = call(qp->object.service, &REQUEST(query_qp, .handle = verbs->handle), &reply);
    if (error) {
        return as_errno(error);
    }
    *attr = to_qp_attr(&reply.query_qp);
    attr->cap = cap_of(qp);
    verbs->state = attr->qp_state;
    *init = (struct ibv_qp_init_attr){verbs->qp_context, verbs->send_cq, verbs->recv_cq, verbs->srq,
                                      attr->cap,         verbs->qp_type, qp->signals_all};
    return 0;
}

/* Data is not always written in order. The only guarantee is that a message's last byte is written last. */
int ibv_query_qp_data_in_order(struct ibv_qp *, enum ibv_wr_opcode, uint32_t) {
    return 0;
}

int ibv_attach_mcast(struct ibv_qp *qp, const union ibv_gid *group, uint16_t) {
    return as_errno(call(service_of(qp->context), &REQUEST(attach_mcast, .qp = qp->handle, .group = *group), NULL));
}

int ibv_detach_mcast(struct ibv_qp *qp, const union ibv_gid *group, uint16_t) {
    return as_errno(call(service_of(qp->context), &REQUEST(detach_mcast, .qp = qp->handle, .group = *group), NULL));
}

int ibv_destroy_qp(struct ibv_qp *verbs) {
    struct qp *qp = (struct qp *)verbs;
    int error = object_destroy(&qp->object);
    if (!error) {
        clean_cqs(verbs);
        free(qp->batch.posts);
        free(qp);
    }
    return as_errno(error);
}
