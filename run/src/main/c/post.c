/* Turns work requests into records, and puts those in the ring. */
#include <arpa/inet.h>
#include <sched.h>

#include "verbs.h"

static int verb_for(enum ibv_wr_opcode opcode) {
    switch (opcode) {
    case IBV_WR_RDMA_WRITE:
    case IBV_WR_RDMA_WRITE_WITH_IMM:
        return VERB_WRITE;
    case IBV_WR_SEND:
    case IBV_WR_SEND_WITH_IMM:
        return VERB_SEND;
    case IBV_WR_RDMA_READ:
        return VERB_READ;
    case IBV_WR_ATOMIC_CMP_AND_SWP:
        return VERB_COMPARE_SWAP;
    case IBV_WR_ATOMIC_FETCH_AND_ADD:
        return VERB_FETCH_ADD;
    default:
        return -1;
    }
}

static bool carries_data(const struct post *post) {
    return post->header.verb == VERB_SEND || post->header.verb == VERB_WRITE;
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
                 (flags & IBV_SEND_FENCE ? POST_FLAG_FENCE : 0) | (has_immediate ? POST_FLAG_IMMEDIATE : 0),
        .id = id,
    };
    if (verb < 0) {
        return EOPNOTSUPP;
    }
    enum ibv_qp_type type = qp->verbs.qp_type;
    return type == IBV_QPT_RC || verb == VERB_SEND || (type == IBV_QPT_UC && verb == VERB_WRITE) ? 0 : EINVAL;
}

int post_set_entries(struct post *post, struct queue *queue, const struct ibv_sge *entries, size_t count) {
    if (count > queue->max_entries) {
        return EINVAL;
    }
    for (size_t i = 0; i < count; i++) {
        post->entries[i] = entries[i];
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

static int build_send(struct post *post, struct qp *qp, const struct ibv_send_wr *request) {
    int error = post_begin(post, qp, request->opcode, request->wr_id, request->send_flags);
    if (error) {
        return error;
    }
    struct post_header *header = &post->header;
    header->immediate = header->flags & POST_FLAG_IMMEDIATE ? ntohl(request->imm_data) : 0;
    if (qp->verbs.qp_type == IBV_QPT_UD) {
        error = post_set_destination(post, request->wr.ud.ah, request->wr.ud.remote_qpn, request->wr.ud.remote_qkey);
    } else if (header->verb == VERB_WRITE || header->verb == VERB_READ) {
        header->remote_address = request->wr.rdma.remote_addr;
        header->remote_key = request->wr.rdma.rkey;
    } else if (header->verb != VERB_SEND) {
        bool is_swap = header->verb == VERB_COMPARE_SWAP;
        header->remote_address = request->wr.atomic.remote_addr;
        header->remote_key = request->wr.atomic.rkey;
        header->swap_or_add = is_swap ? request->wr.atomic.swap : request->wr.atomic.compare_add;
        header->compare = is_swap ? request->wr.atomic.compare_add : 0;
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
    int error = check_room(qp->object.service, &qp->sends, count);
    uint32_t state = qp->slot->state;
    return error || state == IBV_QPS_RTS || state == IBV_QPS_ERR ? error : EINVAL;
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
    if (verbs->srq || qp->slot->state == IBV_QPS_RESET) {
        *bad = request;
        return as_errno(EINVAL);
    }
    return post_receives(qp->object.service, &qp->receives, request, bad);
}

int post_srq_recv(struct ibv_srq *verbs, struct ibv_recv_wr *request, struct ibv_recv_wr **bad) {
    struct srq *srq = (struct srq *)verbs;
    return post_receives(srq->object.service, &srq->receives, request, bad);
}
