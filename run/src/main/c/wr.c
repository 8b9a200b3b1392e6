/* The ibv_wr_* calls. They cannot return an error, so ibv_wr_complete returns the first one and posts nothing. */
#include <arpa/inet.h>
#include <stdlib.h>

#include "verbs.h"

static struct batch *batch_of(struct ibv_qp_ex *qp) {
    return &((struct qp *)qp)->batch;
}

static struct queue *sends_of(struct ibv_qp_ex *qp) {
    return &((struct qp *)qp)->sends;
}

/* Returns the request that is being built, or NULL after an error. */
static struct post *latest(struct ibv_qp_ex *qp) {
    struct batch *batch = batch_of(qp);
    if (!batch->error && !batch->count) {
        batch->error = EINVAL;
    }
    return batch->error ? NULL : &batch->posts[batch->count - 1];
}

static int make_room(struct batch *batch, uint32_t depth) {
    if (batch->count == depth) {
        return ENOMEM;
    }
    if (batch->count == batch->capacity) {
        uint32_t capacity = 2 * batch->capacity + 1;
        struct post *posts = reallocarray(batch->posts, capacity, sizeof *posts);
        if (!posts) {
            return ENOMEM;
        }
        batch->posts = posts;
        batch->capacity = capacity;
    }
    return 0;
}

/* Adds a request to the batch. The last argument has the fields that depend on the operation. */
static void add(struct ibv_qp_ex *qp, enum ibv_wr_opcode opcode, struct post_header fields) {
    struct batch *batch = batch_of(qp);
    if (batch->error || (batch->error = make_room(batch, sends_of(qp)->depth))) {
        return;
    }
    struct post *post = &batch->posts[batch->count++];
    batch->error = post_begin(post, (struct qp *)qp, opcode, qp->wr_id, qp->wr_flags);
    post->header.remote_address = fields.remote_address;
    post->header.remote_key = fields.remote_key;
    post->header.immediate = fields.immediate;
    post->header.swap_or_add = fields.swap_or_add;
    post->header.compare = fields.compare;
}

static void wr_send(struct ibv_qp_ex *qp) {
    add(qp, IBV_WR_SEND, (struct post_header){0});
}

static void wr_send_imm(struct ibv_qp_ex *qp, __be32 immediate) {
    add(qp, IBV_WR_SEND_WITH_IMM, (struct post_header){.immediate = ntohl(immediate)});
}

static void wr_rdma_write(struct ibv_qp_ex *qp, uint32_t key, uint64_t address) {
    add(qp, IBV_WR_RDMA_WRITE, (struct post_header){.remote_key = key, .remote_address = address});
}

static void wr_rdma_write_imm(struct ibv_qp_ex *qp, uint32_t key, uint64_t address, __be32 immediate) {
    add(qp, IBV_WR_RDMA_WRITE_WITH_IMM,
        (struct post_header){.remote_key = key, .remote_address = address, .immediate = ntohl(immediate)});
}

static void wr_rdma_read(struct ibv_qp_ex *qp, uint32_t key, uint64_t address) {
    add(qp, IBV_WR_RDMA_READ, (struct post_header){.remote_key = key, .remote_address = address});
}

static void wr_atomic_cmp_swp(struct ibv_qp_ex *qp, uint32_t key, uint64_t address, uint64_t compare, uint64_t swap) {
    add(qp, IBV_WR_ATOMIC_CMP_AND_SWP,
        (struct post_header){.remote_key = key, .remote_address = address, .compare = compare, .swap_or_add = swap});
}

static void wr_atomic_fetch_add(struct ibv_qp_ex *qp, uint32_t key, uint64_t address, uint64_t addend) {
    add(qp, IBV_WR_ATOMIC_FETCH_AND_ADD,
        (struct post_header){.remote_key = key, .remote_address = address, .swap_or_add = addend});
}

static void wr_atomic_write(struct ibv_qp_ex *qp, uint32_t key, uint64_t address, const void *word) {
    struct post_header fields = {.remote_key = key, .remote_address = address};
    memcpy(&fields.swap_or_add, word, sizeof fields.swap_or_add);
    add(qp, (int)WR_ATOMIC_WRITE, fields);
}

static void wr_flush(struct ibv_qp_ex *qp, uint32_t key, uint64_t address, size_t length, uint8_t placement,
                     uint8_t selectivity) {
    uint64_t type = placement | (selectivity == FLUSH_WHOLE_REGION ? FETH_WHOLE_REGION : 0);
    add(qp, (int)WR_FLUSH,
        (struct post_header){.remote_key = key, .remote_address = address, .range_bytes = length, .flush_type = type});
    if (latest(qp) && (placement & ~(FETH_GLOBAL_VISIBILITY | FETH_PERSISTENCE) || selectivity > FLUSH_WHOLE_REGION ||
                       length > UINT32_MAX)) {
        batch_of(qp)->error = EINVAL;
    }
}

static void wr_send_inv(struct ibv_qp_ex *qp, uint32_t key) {
    add(qp, IBV_WR_SEND_WITH_INV, (struct post_header){.key_to_invalidate = key});
}

static void wr_local_inv(struct ibv_qp_ex *qp, uint32_t key) {
    add(qp, IBV_WR_LOCAL_INV, (struct post_header){.key_to_invalidate = key});
}

static void wr_bind_mw(struct ibv_qp_ex *qp, struct ibv_mw *mw, uint32_t key, const struct ibv_mw_bind_info *bind) {
    add(qp, IBV_WR_BIND_MW, (struct post_header){0});
    struct post *post = latest(qp);
    if (post) {
        batch_of(qp)->error = post_set_window(post, mw, key, bind);
    }
}

static void wr_set_xrc_srqn(struct ibv_qp_ex *qp, uint32_t number) {
    struct post *post = latest(qp);
    if (post) {
        post->header.remote_srq = number;
    }
}

static void wr_set_ud_addr(struct ibv_qp_ex *qp, struct ibv_ah *ah, uint32_t qpn, uint32_t qkey) {
    struct post *post = latest(qp);
    if (post) {
        batch_of(qp)->error = post_set_destination(post, ah, qpn, qkey);
    }
}

static void wr_set_sge_list(struct ibv_qp_ex *qp, size_t count, const struct ibv_sge *entries) {
    struct post *post = latest(qp);
    if (post) {
        batch_of(qp)->error =
            post->header.flags & POST_FLAG_INLINE ? EINVAL : post_set_entries(post, sends_of(qp), entries, count);
    }
}

static void wr_set_sge(struct ibv_qp_ex *qp, uint32_t key, uint64_t address, uint32_t length) {
    wr_set_sge_list(qp, 1, &(struct ibv_sge){.addr = address, .length = length, .lkey = key});
}

static void wr_set_inline_data(struct ibv_qp_ex *qp, void *bytes, size_t length) {
    struct post *post = latest(qp);
    if (post) {
        batch_of(qp)->error = post_add_inline(post, sends_of(qp), bytes, length);
    }
}

static void wr_set_inline_data_list(struct ibv_qp_ex *qp, size_t count, const struct ibv_data_buf *buffers) {
    for (size_t i = 0; i < count; i++) {
        wr_set_inline_data(qp, buffers[i].addr, buffers[i].length);
    }
}

static void wr_start(struct ibv_qp_ex *qp) {
    pthread_mutex_lock(&qp->qp_base.mutex);
    batch_of(qp)->count = 0;
    batch_of(qp)->error = 0;
}

static void wr_abort(struct ibv_qp_ex *qp) {
    pthread_mutex_unlock(&qp->qp_base.mutex);
}

static int wr_complete(struct ibv_qp_ex *qp) {
    struct batch *batch = batch_of(qp);
    int error = batch->error ? batch->error : post_batch((struct qp *)qp, batch->posts, batch->count);
    pthread_mutex_unlock(&qp->qp_base.mutex);
    return as_errno(error);
}

/* wr_send_tso stays NULL, because create_qp_ex refuses a program that asks for it. */
void install_wr_calls(struct ibv_qp_ex *qp) {
    qp->wr_start = wr_start;
    qp->wr_complete = wr_complete;
    qp->wr_abort = wr_abort;
    qp->wr_send = wr_send;
    qp->wr_send_imm = wr_send_imm;
    qp->wr_rdma_write = wr_rdma_write;
    qp->wr_rdma_write_imm = wr_rdma_write_imm;
    qp->wr_rdma_read = wr_rdma_read;
    qp->wr_atomic_cmp_swp = wr_atomic_cmp_swp;
    qp->wr_atomic_fetch_add = wr_atomic_fetch_add;
    qp->wr_send_inv = wr_send_inv;
    qp->wr_local_inv = wr_local_inv;
    qp->wr_bind_mw = wr_bind_mw;
    qp->wr_set_xrc_srqn = wr_set_xrc_srqn;
    ((struct qp *)qp)->newer.wr_atomic_write = wr_atomic_write;
    ((struct qp *)qp)->newer.wr_flush = wr_flush;
    qp->wr_set_ud_addr = wr_set_ud_addr;
    qp->wr_set_sge = wr_set_sge;
    qp->wr_set_sge_list = wr_set_sge_list;
    qp->wr_set_inline_data = wr_set_inline_data;
    qp->wr_set_inline_data_list = wr_set_inline_data_list;
}
