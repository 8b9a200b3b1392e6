/* The QPs that RDMA CM creates, and the convenience calls that combine several other calls. */
#include "cm.h"

enum { RESOLVE_TIMEOUT_MS = 2000 };

static int create_cq(struct rdma_cm_id *id, uint32_t depth, struct ibv_comp_channel **channel, struct ibv_cq **cq) {
    *channel = ibv_create_comp_channel(id->verbs);
    *cq = *channel ? ibv_create_cq(id->verbs, depth ? depth : 1, id, *channel, 0) : NULL;
    return *cq ? 0 : errno;
}

/* A program may put its own CQ and channel in the ID, and the same ones for both queues. */
static void destroy_cqs(struct rdma_cm_id *id) {
    if (id->send_cq && id->send_cq != id->recv_cq) {
        ibv_destroy_cq(id->send_cq);
    }
    if (id->recv_cq) {
        ibv_destroy_cq(id->recv_cq);
    }
    if (id->send_cq_channel && id->send_cq_channel != id->recv_cq_channel) {
        ibv_destroy_comp_channel(id->send_cq_channel);
    }
    if (id->recv_cq_channel) {
        ibv_destroy_comp_channel(id->recv_cq_channel);
    }
    id->send_cq = id->recv_cq = NULL;
    id->send_cq_channel = id->recv_cq_channel = NULL;
}

void rdma_destroy_qp(struct rdma_cm_id *id) {
    struct ibv_qp *qp = id->qp;
    id->qp = NULL;
    if (qp) {
        detach_from_groups(id);
        ibv_destroy_qp(qp);
    }
    destroy_cqs(id);
}

/* Moves a UD QP to RTS. A connected QP stays in INIT until it has a peer. */
static int bring_up(struct rdma_cm_id *id) {
    enum ibv_qp_state last = id->qp->qp_type == IBV_QPT_UD ? IBV_QPS_RTS : IBV_QPS_INIT;
    for (enum ibv_qp_state state = IBV_QPS_INIT; state <= last; state++) {
        struct ibv_qp_attr attr = {.qp_state = state};
        int mask;
        if (rdma_init_qp_attr(id, &attr, &mask) || ibv_modify_qp(id->qp, &attr, mask)) {
            return errno;
        }
    }
    return 0;
}

int rdma_create_qp_ex(struct rdma_cm_id *id, struct ibv_qp_init_attr_ex *given) {
    struct ibv_qp_init_attr_ex attr = *given;
    attr.pd = attr.comp_mask & IBV_QP_INIT_ATTR_PD && attr.pd ? attr.pd : id->pd;
    attr.comp_mask |= IBV_QP_INIT_ATTR_PD;
    attr.srq = attr.srq ? attr.srq : id->srq;
    attr.send_cq = attr.send_cq ? attr.send_cq : id->send_cq;
    attr.recv_cq = attr.recv_cq ? attr.recv_cq : id->recv_cq;
    bool cqs_differ = (id->send_cq && id->send_cq != attr.send_cq) || (id->recv_cq && id->recv_cq != attr.recv_cq);
    if (id->qp || !id->verbs || attr.pd->context != id->verbs || cqs_differ) {
        return as_minus_one(EINVAL);
    }
    int error = 0;
    if (!attr.send_cq) {
        error = create_cq(id, attr.cap.max_send_wr, &id->send_cq_channel, &id->send_cq);
        attr.send_cq = id->send_cq;
    }
    if (!error && !attr.recv_cq) {
        uint32_t depth = attr.srq ? ((struct srq *)attr.srq)->receives.depth : attr.cap.max_recv_wr;
        error = create_cq(id, depth, &id->recv_cq_channel, &id->recv_cq);
        attr.recv_cq = id->recv_cq;
    }
    if (!error) {
        id->qp = create_qp_ex(id->verbs, &attr);
        error = id->qp ? bring_up(id) : errno;
    }
    if (error) {
        rdma_destroy_qp(id);
        return as_minus_one(error);
    }
    id->pd = attr.pd;
    given->cap = attr.cap;
    given->send_cq = attr.send_cq;
    given->recv_cq = attr.recv_cq;
    given->srq = attr.srq;
    return 0;
}

int rdma_create_qp(struct rdma_cm_id *id, struct ibv_pd *pd, struct ibv_qp_init_attr *given) {
    struct ibv_qp_init_attr_ex attr = {.qp_context = given->qp_context,
                                       .send_cq = given->send_cq,
                                       .recv_cq = given->recv_cq,
                                       .srq = given->srq,
                                       .cap = given->cap,
                                       .qp_type = given->qp_type,
                                       .sq_sig_all = given->sq_sig_all,
                                       .comp_mask = IBV_QP_INIT_ATTR_PD,
                                       .pd = pd};
    int result = rdma_create_qp_ex(id, &attr);
    memcpy(given, &attr, sizeof *given); /* The extended structure begins with the fields of the plain one. */
    return result;
}

int rdma_create_srq(struct rdma_cm_id *id, struct ibv_pd *pd, struct ibv_srq_init_attr *attr) {
    if (id->srq || !id->verbs) {
        return as_minus_one(EINVAL);
    }
    id->pd = pd ? pd : id->pd;
    id->srq = ibv_create_srq(id->pd, attr);
    return id->srq ? 0 : -1;
}

int rdma_create_srq_ex(struct rdma_cm_id *id, struct ibv_srq_init_attr_ex *attr) {
    if (attr->comp_mask & IBV_SRQ_INIT_ATTR_TYPE && attr->srq_type != IBV_SRQT_BASIC) {
        return as_minus_one(EOPNOTSUPP);
    }
    return rdma_create_srq(id, attr->comp_mask & IBV_SRQ_INIT_ATTR_PD ? attr->pd : NULL,
                           (struct ibv_srq_init_attr *)attr);
}

void rdma_destroy_srq(struct rdma_cm_id *id) {
    if (id->srq) {
        ibv_destroy_srq(id->srq);
    }
    id->srq = NULL;
}

void rdma_destroy_ep(struct rdma_cm_id *id) {
    if (id->qp) {
        rdma_destroy_qp(id);
    }
    rdma_destroy_srq(id);
    rdma_destroy_id(id);
}

static int destroy_and_fail(struct rdma_cm_id *id) {
    int error = errno;
    rdma_destroy_ep(id);
    return as_minus_one(error);
}

int rdma_create_ep(struct rdma_cm_id **result, struct rdma_addrinfo *info, struct ibv_pd *pd,
                   struct ibv_qp_init_attr *qp_attr) {
    struct rdma_cm_id *id;
    if (rdma_create_id(NULL, &id, NULL, info->ai_port_space)) {
        return -1;
    }
    id->qp_type = info->ai_qp_type ? (enum ibv_qp_type)info->ai_qp_type : id->qp_type;
    if (qp_attr) {
        qp_attr->qp_type = id->qp_type;
    }
    if (info->ai_flags & RAI_PASSIVE) {
        if (rdma_bind_addr(id, info->ai_src_addr)) {
            return destroy_and_fail(id);
        }
        id->pd = pd ? pd : id->pd;
        if (qp_attr) {
            ((struct cm_id *)id)->makes_qps = true;
            ((struct cm_id *)id)->qp_attr = *qp_attr;
        }
    } else if (rdma_resolve_addr(id, info->ai_src_addr, info->ai_dst_addr, RESOLVE_TIMEOUT_MS) ||
               rdma_resolve_route(id, RESOLVE_TIMEOUT_MS) || (qp_attr && rdma_create_qp(id, pd, qp_attr))) {
        return destroy_and_fail(id);
    }
    *result = id;
    return 0;
}

int rdma_get_request(struct rdma_cm_id *verbs, struct rdma_cm_id **result) {
    struct cm_id *listener = (struct cm_id *)verbs;
    struct rdma_cm_event *event;
    if (!listener->is_synchronous) {
        return as_minus_one(EINVAL);
    }
    if (rdma_get_cm_event(verbs->channel, &event)) {
        return -1;
    }
    if (event->event != RDMA_CM_EVENT_CONNECT_REQUEST) {
        rdma_ack_cm_event(event);
        return as_minus_one(EINVAL);
    }
    struct rdma_cm_id *id = event->id;
    struct ibv_qp_init_attr attr = listener->qp_attr;
    id->event = event;
    if (listener->makes_qps && rdma_create_qp(id, verbs->pd, &attr)) {
        return destroy_and_fail(id);
    }
    *result = id;
    return 0;
}
