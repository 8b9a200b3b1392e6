/* Queue pairs and shared receive queues, apart from posting to them. */
#include <stdlib.h>

#include "verbs.h"

static const uint64_t SEND_OPERATIONS = IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM |
                                        IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM | IBV_QP_EX_WITH_RDMA_READ |
                                        IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP | IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD;

/* Every RNIC has room for one scatter entry, and programs that ask for none count on it. */
static struct queue queue_of(int32_t record_type, uint32_t depth, uint32_t entries, uint32_t inline_bytes) {
    return (struct queue){.record_type = record_type,
                          .depth = depth,
                          .max_entries = entries ? entries : 1,
                          .max_inline_bytes = inline_bytes};
}

static void put_shape(struct message *message, const struct queue *queue) {
    PUT(message, queue->depth, queue->max_entries, queue->max_inline_bytes);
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

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr) {
    if (attr->qp_type < IBV_QPT_RC || attr->qp_type > IBV_QPT_UD) {
        return fail_with(EOPNOTSUPP);
    }
    if (!attr->send_cq || !attr->recv_cq) {
        return fail_with(EINVAL);
    }
    struct session *session = session_of(pd->context);
    struct qp *qp = calloc(1, sizeof *qp);
    if (!qp) {
        return NULL;
    }
    struct ibv_qp_cap *cap = &attr->cap;
    qp->sends = queue_of(POST_TYPE_QP, cap->max_send_wr, cap->max_send_sge, cap->max_inline_data);
    if (!attr->srq) {
        qp->receives = queue_of(POST_TYPE_QP, cap->max_recv_wr, cap->max_recv_sge, 0);
    }
    struct message message = REQUEST(CALL_CREATE_QP, pd->handle, attr->send_cq->handle, attr->recv_cq->handle,
                                     attr->srq ? attr->srq->handle : 0, attr->qp_type);
    put_shape(&message, &qp->sends);
    put_shape(&message, &qp->receives);
    int error = call(session, &message);
    error = error ? error : object_add(&qp->object, session, next(&message));
    if (error) {
        free(qp);
        return fail_with(error);
    }
    qp->sends.number = qp->receives.number = next(&message);
    qp->slot = slot_at(session, next(&message));
    qp->sends.retired = &qp->slot->sends_retired;
    qp->receives.retired = &qp->slot->receives_retired;
    qp->signals_all = attr->sq_sig_all;
    qp->verbs = (struct ibv_qp){
        .context = pd->context,
        .qp_context = attr->qp_context,
        .pd = pd,
        .send_cq = attr->send_cq,
        .recv_cq = attr->recv_cq,
        .srq = attr->srq,
        .handle = qp->object.handle,
        .qp_num = qp->sends.number,
        .state = IBV_QPS_RESET,
        .qp_type = attr->qp_type,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
    };
    *cap = cap_of(qp);
    return &qp->verbs;
}

struct ibv_qp *create_qp_ex(struct ibv_context *, struct ibv_qp_init_attr_ex *attr) {
    uint32_t mask = attr->comp_mask;
    bool wants_wr_calls = mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
    if (mask & ~(IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_CREATE_FLAGS | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS) ||
        (mask & IBV_QP_INIT_ATTR_CREATE_FLAGS && attr->create_flags) ||
        (wants_wr_calls && attr->send_ops_flags & ~SEND_OPERATIONS)) {
        return fail_with(EOPNOTSUPP);
    }
    if (!(mask & IBV_QP_INIT_ATTR_PD) || !attr->pd) {
        return fail_with(EINVAL);
    }
    struct ibv_qp *qp = ibv_create_qp(attr->pd, (struct ibv_qp_init_attr *)attr); /* The one begins with the other. */
    if (qp && wants_wr_calls) {
        offer_wr_calls((struct ibv_qp_ex *)qp);
    }
    return qp;
}

struct ibv_qp_ex *ibv_qp_to_qp_ex(struct ibv_qp *verbs) {
    struct ibv_qp_ex *qp = (struct ibv_qp_ex *)verbs;
    return qp->wr_start ? qp : NULL;
}

/* As on an RNIC, a QP that is reset or destroyed takes along the completions that were not polled. */
static void clean_cqs(struct ibv_qp *qp) {
    forget_completions(qp->send_cq, qp->qp_num);
    forget_completions(qp->recv_cq, qp->qp_num);
}

int ibv_modify_qp(struct ibv_qp *verbs, struct ibv_qp_attr *attr, int mask) {
    struct qp *qp = (struct qp *)verbs;
    struct message message = REQUEST(CALL_MODIFY_QP, verbs->handle);
    put_qp_attr(&message, attr, mask);
    int error = call_with_route(qp->object.session, &message);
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
    struct message message = REQUEST(CALL_QUERY_QP, verbs->handle);
    int error = call(qp->object.session, &message);
    if (error) {
        return as_errno(error);
    }
    next_qp_attr(&message, attr);
    attr->cap = cap_of(qp);
    verbs->state = attr->qp_state;
    *init = (struct ibv_qp_init_attr){verbs->qp_context, verbs->send_cq, verbs->recv_cq, verbs->srq,
                                      attr->cap,         verbs->qp_type, qp->signals_all};
    return 0;
}

/* Only a message's last byte is known to come last. */
int ibv_query_qp_data_in_order(struct ibv_qp *, enum ibv_wr_opcode, uint32_t) {
    return 0;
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

struct ibv_srq *ibv_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *init) {
    struct session *session = session_of(pd->context);
    struct srq *srq = calloc(1, sizeof *srq);
    if (!srq) {
        return NULL;
    }
    srq->receives = queue_of(POST_TYPE_SRQ, init->attr.max_wr, init->attr.max_sge, 0);
    struct message message = REQUEST(CALL_CREATE_SRQ, pd->handle);
    put_shape(&message, &srq->receives);
    int error = call(session, &message);
    error = error ? error : object_add(&srq->object, session, next(&message));
    if (error) {
        free(srq);
        return fail_with(error);
    }
    srq->receives.number = next(&message);
    srq->receives.retired = &slot_at(session, next(&message))->receives_retired;
    srq->verbs = (struct ibv_srq){
        .context = pd->context, .srq_context = init->srq_context, .pd = pd, .handle = srq->object.handle};
    init->attr.max_sge = srq->receives.max_entries;
    return &srq->verbs;
}

int ibv_modify_srq(struct ibv_srq *srq, struct ibv_srq_attr *attr, int mask) {
    if (mask & ~IBV_SRQ_LIMIT) {
        return as_errno(EOPNOTSUPP);
    }
    return mask ? as_errno(call(session_of(srq->context), &REQUEST(CALL_MODIFY_SRQ, srq->handle, attr->srq_limit))) : 0;
}

int ibv_query_srq(struct ibv_srq *verbs, struct ibv_srq_attr *attr) {
    struct srq *srq = (struct srq *)verbs;
    struct message message = REQUEST(CALL_QUERY_SRQ, verbs->handle);
    int error = call(srq->object.session, &message);
    if (!error) {
        *attr = (struct ibv_srq_attr){srq->receives.depth, srq->receives.max_entries, next(&message)};
    }
    return as_errno(error);
}

int ibv_destroy_srq(struct ibv_srq *srq) {
    int error = object_destroy(&((struct srq *)srq)->object);
    if (!error) {
        free(srq);
    }
    return as_errno(error);
}
