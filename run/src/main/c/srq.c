/* Shared receive queues, apart from posting to them. */
#include <stdlib.h>

#include "verbs.h"

static struct ibv_srq *create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *init, uint32_t xrcd, uint32_t cq) {
    struct service *service = service_of(pd->context);
    struct srq *srq = calloc(1, sizeof *srq);
    if (!srq) {
        return NULL;
    }
    srq->receives = queue_of(POST_TYPE_SRQ, init->attr.max_wr, init->attr.max_sge, 0);
    struct reply reply;
    int error =
        call(service,
             &REQUEST(create_srq, .pd = pd->handle, .capacity = capacity_of(&srq->receives), .xrcd = xrcd, .cq = cq),
             &reply);
    error = error ? error : object_add(&srq->object, service, reply.create_srq.handle);
    if (error) {
        free(srq);
        return fail_with(error);
    }
    srq->receives.number = reply.create_srq.number;
    srq->receives.retired = &slot_at(service, reply.create_srq.slot)->receives_retired;
    srq->verbs = (struct ibv_srq){
        .context = pd->context, .srq_context = init->srq_context, .pd = pd, .handle = srq->object.handle};
    init->attr.max_sge = srq->receives.max_entries;
    return &srq->verbs;
}

struct ibv_srq *ibv_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *init) {
    return create_srq(pd, init, 0, 0);
}

/* The extended structure begins with the fields of the plain one. */
struct ibv_srq *create_srq_ex(struct ibv_context *, struct ibv_srq_init_attr_ex *attr) {
    uint32_t mask = attr->comp_mask;
    enum ibv_srq_type type = mask & IBV_SRQ_INIT_ATTR_TYPE ? attr->srq_type : IBV_SRQT_BASIC;
    if (type != IBV_SRQT_BASIC && type != IBV_SRQT_XRC) {
        return fail_with(EOPNOTSUPP);
    }
    if (!(mask & IBV_SRQ_INIT_ATTR_PD && attr->pd)) {
        return fail_with(EINVAL);
    }
    if (type == IBV_SRQT_BASIC) {
        return ibv_create_srq(attr->pd, (struct ibv_srq_init_attr *)attr);
    }
    if (!(mask & IBV_SRQ_INIT_ATTR_XRCD && attr->xrcd && mask & IBV_SRQ_INIT_ATTR_CQ && attr->cq)) {
        return fail_with(EINVAL);
    }
    return create_srq(attr->pd, (struct ibv_srq_init_attr *)attr, ((struct xrcd *)attr->xrcd)->handle,
                      attr->cq->handle);
}

int get_srq_num(struct ibv_srq *srq, uint32_t *number) {
    *number = ((struct srq *)srq)->receives.number;
    return 0;
}

/* Other threads must not post meanwhile, since they would count on the old depth. */
static int resize(struct srq *srq, uint32_t depth) {
    struct service *service = srq->object.service;
    pthread_mutex_lock(&service->post_lock);
    int error = call(service, &REQUEST(resize_srq, .queue = srq->verbs.handle, .depth = depth), NULL);
    if (!error) {
        srq->receives.depth = depth;
    }
    pthread_mutex_unlock(&service->post_lock);
    return error;
}

int ibv_modify_srq(struct ibv_srq *verbs, struct ibv_srq_attr *attr, int mask) {
    struct srq *srq = (struct srq *)verbs;
    bool sets_depth = mask & IBV_SRQ_MAX_WR, sets_limit = mask & IBV_SRQ_LIMIT;
    if (mask & ~(IBV_SRQ_MAX_WR | IBV_SRQ_LIMIT) || (sets_depth && sets_limit && attr->srq_limit > attr->max_wr)) {
        return as_errno(EINVAL);
    }
    /* The limit must fit the depth at each step. */
    bool grows = sets_depth && attr->max_wr > srq->receives.depth;
    int error = grows ? resize(srq, attr->max_wr) : 0;
    if (!error && sets_limit) {
        error = call(srq->object.service, &REQUEST(modify_srq, .srq = verbs->handle, .limit = attr->srq_limit), NULL);
    }
    return as_errno(!error && sets_depth && !grows ? resize(srq, attr->max_wr) : error);
}

int ibv_query_srq(struct ibv_srq *verbs, struct ibv_srq_attr *attr) {
    struct srq *srq = (struct srq *)verbs;
    struct reply reply;
    int error = call(srq->object.service, &REQUEST(query_srq, .handle = verbs->handle), &reply);
    if (!error) {
        *attr = (struct ibv_srq_attr){srq->receives.depth, srq->receives.max_entries, reply.query_srq.limit};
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
