/* Turns work requests into records, and puts those in the ring. */
#include <arpa/inet.h>
#include <sched.h>

#include "verbs.h"

static int verb_for(enum ibv_wr_opcode opcode) {
    switch ((int)opcode) {
    case IBV_WR_RDMA_WRITE:
    case IBV_WR_RDMA_WRITE_WITH_IMM:
        return VERB_WRITE;
    case IBV_WR_SEND:
    case IBV_WR_SEND_WITH_IMM:
    case IBV_WR_SEND_WITH_INV:
        return VERB_SEND;
    case IBV_WR_RDMA_READ:
        return VERB_READ;
    case IBV_WR_ATOMIC_CMP_AND_SWP:
        return VERB_COMPARE_SWAP;
    case IBV_WR_ATOMIC_FETCH_AND_ADD:
        return VERB_FETCH_ADD;
    case WR_FLUSH:
        return VERB_FLUSH;
    case WR_ATOMIC_WRITE:
        return VERB_ATOMIC_WRITE;
    case IBV_WR_BIND_MW:
        return VERB_BIND_WINDOW;
    case IBV_WR_LOCAL_INV:
        return VERB_LOCAL_INVALIDATE;
    default:
        return -1;
    }
}

static bool carries_data(const struct post *post) {
    return post->header.verb == VERB_SEND || post->header.verb == VERB_WRITE;
}

static bool can_send(enum ibv_qp_type type, enum ibv_wr_opcode opcode, int verb) {
    bool is_plain_send = verb == VERB_SEND && opcode != IBV_WR_SEND_WITH_INV;
    if (type == IBV_QPT_UC) {
        return is_plain_send || verb == VERB_WRITE || verb == VERB_BIND_WINDOW || verb == VERB_LOCAL_INVALIDATE;
    }
    return type == IBV_QPT_RC || type == IBV_QPT_XRC_SEND || (type == IBV_QPT_UD && is_plain_send);
}

int post_begin(struct post *post, struct qp *qp, enum ibv_wr_opcode opcode, uint64_t id, unsigned flags) {
    int verb = verb_for(opcode);
    bool has_immediate = opcode == IBV_WR_RDMA_WRITE_WITH_IMM || opcode == IBV_WR_SEND_WITH_IMM;
    post->rest_bytes = 0;
    post->header = (struct post_header){
        .qpn = qp->sends.number,
        .verb = verb,
        .flags = (flags & IBV_SEND_SIGNALED || qp->signals_all ? POST_FLAG_SIGNALLED : 0) |
                 (flags & IBV_SEND_SOLICITED ? POST_FLAG_SOLICITED : 0) |
                 (flags & IBV_SEND_FENCE ? POST_FLAG_FENCE : 0) | (has_immediate ? POST_FLAG_IMMEDIATE : 0) |
                 (opcode == IBV_WR_SEND_WITH_INV ? POST_FLAG_INVALIDATE : 0),
        .id = id,
    };
    if (verb < 0) {
        return EOPNOTSUPP;
    }
    return can_send(qp->verbs.qp_type, opcode, verb) ? 0 : EINVAL;
}

int post_set_entries(struct post *post, struct queue *queue, const struct ibv_sge *entries, size_t count) {
    if (count > queue->max_entries) {
        return EINVAL;
    }
    for (size_t i = 0; i < count; i++) {
        post->entries[i] = entries[i];
        if (!carries_data(post)) {
            WILL_BE_WRITTEN(entries[i].addr, entries[i].length);
        }
    }
    post->rest_bytes = count * sizeof *entries;
    return 0;
}

int post_add_inline(struct post *post, struct queue *queue, const void *bytes, size_t length) {
    if (!carries_data(post) || post->rest_bytes > queue->max_inline_bytes ||
        length > queue->max_inline_bytes - post->rest_bytes) {
        return EINVAL;
    }
    post->header.flags |= POST_FLAG_INLINE;
    if (length) {
        memcpy(post->inline_data + post->rest_bytes, bytes, length);
    }
    post->rest_bytes += length;
    return 0;
}

int post_set_destination(struct post *post, struct ibv_ah *ah, uint32_t qpn, uint32_t qkey) {
    if (!ah) {
        return EINVAL;
    }
    post->header.address_handle = ((struct ah *)ah)->number;
    post->header.remote_qpn = qpn;
    post->header.remote_key = qkey;
    return 0;
}

int post_set_window(struct post *post, struct ibv_mw *mw, uint32_t rkey, const struct ibv_mw_bind_info *bind) {
    enum { TAG = 0xff };
    if (!mw) {
        return EINVAL;
    }
    post->header.remote_key = (mw->rkey & ~TAG) | (rkey & TAG);
    post->header.region_key = bind->mr ? bind->mr->lkey : 0;
    post->header.remote_address = bind->addr;
    post->header.range_bytes = bind->length;
    post->header.window_rights = bind->mw_access_flags;
    return 0;
}

/* Copies the fields that depend on the operation. */
static int set_operands(struct post *post, const struct ibv_send_wr *request) {
    struct post_header *header = &post->header;
    if (header->flags & POST_FLAG_IMMEDIATE) {
        header->immediate = ntohl(request->imm_data);
    } else if (header->flags & POST_FLAG_INVALIDATE || header->verb == VERB_LOCAL_INVALIDATE) {
        header->key_to_invalidate = request->invalidate_rkey;
    }
    if (header->verb == VERB_WRITE || header->verb == VERB_READ) {
        header->remote_address = request->wr.rdma.remote_addr;
        header->remote_key = request->wr.rdma.rkey;
    } else if (header->verb == VERB_COMPARE_SWAP || header->verb == VERB_FETCH_ADD) {
        bool is_swap = header->verb == VERB_COMPARE_SWAP;
        header->remote_address = request->wr.atomic.remote_addr;
        header->remote_key = request->wr.atomic.rkey;
        header->swap_or_add = is_swap ? request->wr.atomic.swap : request->wr.atomic.compare_add;
        header->compare = is_swap ? request->wr.atomic.compare_add : 0;
    } else if (header->verb == VERB_BIND_WINDOW) {
        return post_set_window(post, request->bind_mw.mw, request->bind_mw.rkey, &request->bind_mw.bind_info);
    } else if (header->verb == VERB_FLUSH || header->verb == VERB_ATOMIC_WRITE) {
        return EOPNOTSUPP; /* An ibv_send_wr has no fields for these, so only the ibv_wr_* calls can post them. */
    }
    return 0;
}

static int build_send(struct post *post, struct qp *qp, const struct ibv_send_wr *request) {
    int error = post_begin(post, qp, request->opcode, request->wr_id, request->send_flags);
    error = error ? error : set_operands(post, request);
    if (error || post->header.verb == VERB_BIND_WINDOW || post->header.verb == VERB_LOCAL_INVALIDATE) {
        return error;
    }
    if (qp->verbs.qp_type == IBV_QPT_UD) {
        error = post_set_destination(post, request->wr.ud.ah, request->wr.ud.remote_qpn, request->wr.ud.remote_qkey);
    } else if (qp->verbs.qp_type == IBV_QPT_XRC_SEND) {
        post->header.remote_srq = request->qp_type.xrc.remote_srqn;
    }
    if (!(request->send_flags & IBV_SEND_INLINE) || !carries_data(post)) {
        return error ? error : post_set_entries(post, &qp->sends, request->sg_list, request->num_sge);
    }
    for (int i = 0; i < request->num_sge && !error; i++) {
        error =
            post_add_inline(post, &qp->sends, (void *)(uintptr_t)request->sg_list[i].addr, request->sg_list[i].length);
    }
    return error;
}

/* The caller of this function and of the next holds post_lock. */
static int check_room(struct service *service, struct queue *queue, uint32_t count) {
    if (service->is_lost) {
        return EIO;
    }
    if (queue->posted + count - *queue->retired <= queue->depth) {
        return 0;
    }
    return service_is_lost(service) ? EIO : ENOMEM;
}

/* The work queue has room, so a full ring means only that the engine has not read it yet. We wait for the engine. */
static int submit(struct service *service, struct queue *queue, const struct post *post) {
    while (!ring_write(&service->posts, queue->record_type, &post->header, sizeof post->header + post->rest_bytes)) {
        service_ring_doorbell(service);
        if (service_is_lost(service)) {
            return EIO;
        }
        sched_yield();
    }
    queue->posted++;
    return 0;
}

static int end_posting(struct service *service, int error) {
    pthread_mutex_unlock(&service->post_lock);
    if (!service->is_lost) {
        service_ring_doorbell(service);
    }
    return as_errno(error);
}

static int check_sends(struct qp *qp, uint32_t count) {
    int error = qp->verbs.qp_type == IBV_QPT_XRC_RECV ? EINVAL : check_room(qp->object.service, &qp->sends, count);
    uint32_t state = qp->slot->state;
    return error || state == IBV_QPS_RTS || state == IBV_QPS_SQD || state == IBV_QPS_ERR ? error : EINVAL;
}

int post_send(struct ibv_qp *verbs, struct ibv_send_wr *request, struct ibv_send_wr **bad) {
    struct qp *qp = (struct qp *)verbs;
    struct service *service = qp->object.service;
    struct post post;
    int error = 0;
    pthread_mutex_lock(&service->post_lock);
    for (; request; request = request->next) {
        if ((error = check_sends(qp, 1)) || (error = build_send(&post, qp, request)) ||
            (error = submit(service, &qp->sends, &post))) {
            *bad = request;
            break;
        }
    }
    return end_posting(service, error);
}

int post_batch(struct qp *qp, const struct post *posts, uint32_t count) {
    struct service *service = qp->object.service;
    pthread_mutex_lock(&service->post_lock);
    int error = check_sends(qp, count);
    for (uint32_t i = 0; i < count && !error; i++) {
        error = submit(service, &qp->sends, &posts[i]);
    }
    return end_posting(service, error);
}

static int post_receives(struct service *service, struct queue *queue, struct ibv_recv_wr *request,
                         struct ibv_recv_wr **bad) {
    struct post post;
    int error = 0;
    pthread_mutex_lock(&service->post_lock);
    for (; request; request = request->next) {
        post.header = (struct post_header){.qpn = queue->number, .verb = VERB_RECEIVE, .id = request->wr_id};
        if ((error = check_room(service, queue, 1)) ||
            (error = post_set_entries(&post, queue, request->sg_list, request->num_sge)) ||
            (error = submit(service, queue, &post))) {
            *bad = request;
            break;
        }
    }
    return end_posting(service, error);
}

int post_recv(struct ibv_qp *verbs, struct ibv_recv_wr *request, struct ibv_recv_wr **bad) {
    struct qp *qp = (struct qp *)verbs;
    if (!qp->receives.max_entries || qp->slot->state == IBV_QPS_RESET) {
        *bad = request;
        return as_errno(EINVAL);
    }
    return post_receives(qp->object.service, &qp->receives, request, bad);
}

int post_srq_recv(struct ibv_srq *verbs, struct ibv_recv_wr *request, struct ibv_recv_wr **bad) {
    struct srq *srq = (struct srq *)verbs;
    return post_receives(srq->object.service, &srq->receives, request, bad);
}
