/* Completion queues, both plain and extended, and completion channels. */
#include <arpa/inet.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "verbs.h"

struct channel {
    struct ibv_comp_channel verbs;
    uint32_t handle;
};

static size_t mapped_bytes(struct cq *cq) {
    return cq->ring.capacity + RING_TRAILER_LENGTH + CQ_TAIL_BYTES;
}

static _Atomic uint32_t *shared_word(struct cq *cq, size_t which) {
    return (_Atomic uint32_t *)(cq->ring.bytes + cq->ring.capacity + RING_TRAILER_LENGTH + which);
}

static struct ibv_cq *create_cq(struct ibv_context *context, int depth, void *cq_context,
                                struct ibv_comp_channel *channel, int vector, bool has_timestamps) {
    if (vector < 0 || vector >= COMPLETION_VECTORS) {
        return fail_with(EINVAL);
    }
    struct service *service = service_of(context);
    struct cq *cq = calloc(1, sizeof *cq);
    struct request request = REQUEST(create_cq, .context = context_of(context)->handle,
                                     .channel = channel ? ((struct channel *)channel)->handle : 0, .depth = depth,
                                     .has_timestamps = has_timestamps);
    struct created_with_fd created;
    int fd;
    int error = cq ? call_for_fd(service, &request, &created, &fd) : ENOMEM;
    error = error ? error : object_add(&cq->object, service, created.handle);
    if (!error) {
        cq->ring.capacity = created.ring_bytes;
        cq->ring.bytes = map_shared(fd, mapped_bytes(cq));
        if (!cq->ring.bytes) {
            object_destroy(&cq->object);
            error = ENOMEM;
        }
    }
    if (error) {
        free(cq);
        return fail_with(error);
    }
    cq->verbs = (struct ibv_cq){
        .context = context,
        .channel = channel,
        .cq_context = cq_context,
        .handle = cq->object.handle,
        .cqe = depth,
        /* Recursive, because a program may destroy a QP between ibv_start_poll and ibv_end_poll. */
        .mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
    };
    return &cq->verbs;
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int depth, void *cq_context, struct ibv_comp_channel *channel,
                             int vector) {
    return create_cq(context, depth, cq_context, channel, vector, false);
}

/* The service moves the completions to a new ring. Once it has, the old ring is dead. */
int ibv_resize_cq(struct ibv_cq *verbs, int depth) {
    struct cq *cq = (struct cq *)verbs;
    struct service *service = cq->object.service;
    struct created_with_fd created;
    int fd;
    pthread_mutex_lock(&verbs->mutex);
    int error = call_for_fd(service, &REQUEST(resize_cq, .queue = verbs->handle, .depth = depth), &created, &fd);
    bool has_moved = !error || error == EMFILE;
    if (!error) {
        struct cq resized = {.ring.capacity = created.ring_bytes};
        resized.ring.bytes = map_shared(fd, mapped_bytes(&resized));
        error = resized.ring.bytes ? 0 : ENOMEM;
        if (!error) {
            munmap(cq->ring.bytes, mapped_bytes(cq));
            cq->ring = resized.ring;
            verbs->cqe = depth;
        }
    }
    if (has_moved && error) {
        *shared_word(cq, CQ_OVERRUN) = true;
    }
    pthread_mutex_unlock(&verbs->mutex);
    return as_errno(error);
}

int ibv_destroy_cq(struct ibv_cq *verbs) {
    struct cq *cq = (struct cq *)verbs;
    int error = object_destroy(&cq->object);
    if (!error) {
        munmap(cq->ring.bytes, mapped_bytes(cq));
        free(cq);
    }
    return as_errno(error);
}

void forget_completions(struct ibv_cq *verbs, uint32_t qpn) {
    struct cq *cq = (struct cq *)verbs;
    if (cq && !cq->object.service->is_lost) {
        pthread_mutex_lock(&verbs->mutex);
        ring_drop_matching(&cq->ring, offsetof(struct completion, qpn), qpn);
        pthread_mutex_unlock(&verbs->mutex);
    }
}

static struct ibv_wc to_wc(const struct completion *record) {
    static const enum ibv_wc_opcode opcodes[] = {
        [VERB_WRITE] = IBV_WC_RDMA_WRITE,
        [VERB_SEND] = IBV_WC_SEND,
        [VERB_RECEIVE] = IBV_WC_RECV,
        [VERB_RECEIVE_WRITE] = IBV_WC_RECV_RDMA_WITH_IMM,
        [VERB_READ] = IBV_WC_RDMA_READ,
        [VERB_COMPARE_SWAP] = IBV_WC_COMP_SWAP,
        [VERB_FETCH_ADD] = IBV_WC_FETCH_ADD,
        [VERB_FLUSH] = (int)WC_FLUSH,
        [VERB_ATOMIC_WRITE] = (int)WC_ATOMIC_WRITE,
        [VERB_BIND_WINDOW] = IBV_WC_BIND_MW,
        [VERB_LOCAL_INVALIDATE] = IBV_WC_LOCAL_INV,
    };
    bool has_immediate = record->flags & POST_FLAG_IMMEDIATE;
    bool has_invalidated = record->flags & POST_FLAG_INVALIDATE;
    bool is_datagram = record->source_qpn && record->status == IBV_WC_SUCCESS;
    return (struct ibv_wc){
        .wr_id = record->id,
        .status = record->status,
        .opcode = opcodes[record->verb],
        .byte_len = record->bytes,
        .imm_data = has_immediate     ? htonl(record->immediate)
                    : has_invalidated ? record->immediate
                                      : 0,
        .qp_num = record->qpn,
        .src_qp = record->source_qpn,
        .wc_flags = (has_immediate ? IBV_WC_WITH_IMM : 0) | (has_invalidated ? IBV_WC_WITH_INV : 0) |
                    (is_datagram ? IBV_WC_GRH : 0),
        /* RoCE has no service level here. As ConnectX does, we say which header the buffer has, and UCX relies on it.
         */
        .sl = record->flags & POST_FLAG_IPV4   ? 2
              : record->flags & POST_FLAG_IPV6 ? 1
                                               : 0,
    };
}

/* Returns 0, ENOENT if the queue is empty, or another errno if no completion can ever come. The caller holds the
 * queue's lock. */
static int take(struct cq *cq, struct ibv_wc *completion) {
    struct service *service = cq->object.service;
    if (service->is_lost) {
        return EIO;
    }
    bool has_overrun = *shared_word(cq, CQ_OVERRUN);
    struct completion record;
    if (ring_read(&cq->ring, &record, sizeof record)) {
        cq->current_time_ns = record.time_ns;
        *completion = to_wc(&record);
        return 0;
    }
    return has_overrun ? EOVERFLOW : service_is_lost(service) ? EIO : ENOENT;
}

/* The NIC is a thread, and may need the very core on which a program polls in vain. A program that finds work in one
 * of several queues keeps the core. */
static void yield_if_idle(bool found_work) {
    enum { EMPTY_POLLS_PER_YIELD = 8 };
    static _Thread_local unsigned empty_polls;
    empty_polls = found_work ? 0 : empty_polls + 1;
    if (empty_polls == EMPTY_POLLS_PER_YIELD) {
        empty_polls = 0;
        sched_yield();
    }
}

int poll_cq(struct ibv_cq *cq, int count, struct ibv_wc *completions) {
    int taken = 0, error = 0;
    pthread_mutex_lock(&cq->mutex);
    while (taken < count && !(error = take((struct cq *)cq, &completions[taken]))) {
        taken++;
    }
    pthread_mutex_unlock(&cq->mutex);
    yield_if_idle(taken > 0);
    return taken || error == ENOENT ? taken : -as_errno(error);
}

int req_notify_cq(struct ibv_cq *verbs, int solicited_only) {
    struct cq *cq = (struct cq *)verbs;
    if (cq->object.service->is_lost) {
        return as_errno(EIO);
    }
    pthread_mutex_lock(&verbs->mutex); /* A resize moves the word. */
    atomic_fetch_or(shared_word(cq, CQ_ARMED), solicited_only ? CQ_ARMED_FOR_SOLICITED : CQ_ARMED_FOR_ANY);
    pthread_mutex_unlock(&verbs->mutex);
    atomic_thread_fence(
        memory_order_seq_cst); /* Either the engine sees the flag, or our next poll sees the completion. */
    return 0;
}

static int next_poll(struct ibv_cq_ex *extended) {
    struct cq *cq = (struct cq *)extended;
    int error = take(cq, &cq->current);
    extended->status = cq->current.status;
    extended->wr_id = cq->current.wr_id;
    return error;
}

static void end_poll(struct ibv_cq_ex *cq) {
    pthread_mutex_unlock(&cq->mutex);
}

static int start_poll(struct ibv_cq_ex *cq, struct ibv_poll_cq_attr *attr) {
    if (attr && attr->comp_mask) {
        return EINVAL;
    }
    pthread_mutex_lock(&cq->mutex);
    int error = next_poll(cq);
    if (error) {
        end_poll(cq);
    }
    yield_if_idle(!error);
    return error;
}

#define READER(type, field)                                                                                            \
    static type read_##field(struct ibv_cq_ex *cq) {                                                                   \
        return ((struct cq *)cq)->current.field;                                                                       \
    }

READER(enum ibv_wc_opcode, opcode)
READER(uint32_t, vendor_err)
READER(uint32_t, byte_len)
READER(__be32, imm_data)
READER(uint32_t, qp_num)
READER(uint32_t, src_qp)
READER(unsigned, wc_flags)
READER(uint32_t, slid)
READER(uint8_t, sl)
READER(uint8_t, dlid_path_bits)

/* The device's clock is CLOCK_MONOTONIC, and ticks in nanoseconds. */
static uint64_t read_completion_ts(struct ibv_cq_ex *cq) {
    return ((struct cq *)cq)->current_time_ns;
}

static uint64_t now_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000ull + now.tv_nsec;
}

static uint64_t read_completion_wallclock_ns(struct ibv_cq_ex *cq) {
    return read_completion_ts(cq) + now_ns(CLOCK_REALTIME) - now_ns(CLOCK_MONOTONIC);
}

int query_rt_values(struct ibv_context *, struct ibv_values_ex *values) {
    if (values->comp_mask & ~IBV_VALUES_MASK_RAW_CLOCK) {
        return as_errno(EINVAL);
    }
    /* Drivers give the ticks as nanoseconds alone, however many there are. */
    values->raw_clock = (struct timespec){.tv_nsec = now_ns(CLOCK_MONOTONIC)};
    return 0;
}

struct ibv_cq_ex *create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr) {
    uint64_t timestamps = IBV_WC_EX_WITH_COMPLETION_TIMESTAMP | IBV_WC_EX_WITH_COMPLETION_TIMESTAMP_WALLCLOCK;
    uint32_t flags = attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS ? attr->flags : 0;
    if (attr->wc_flags & ~(IBV_WC_STANDARD_FLAGS | timestamps) ||
        attr->comp_mask & ~(IBV_CQ_INIT_ATTR_MASK_FLAGS | IBV_CQ_INIT_ATTR_MASK_PD) ||
        flags & ~IBV_CREATE_CQ_ATTR_SINGLE_THREADED) {
        return fail_with(EOPNOTSUPP);
    }
    struct ibv_cq_ex *cq = (struct ibv_cq_ex *)create_cq(context, attr->cqe, attr->cq_context, attr->channel,
                                                         attr->comp_vector, attr->wc_flags & timestamps);
    if (cq) {
        cq->start_poll = start_poll;
        cq->next_poll = next_poll;
        cq->end_poll = end_poll;
        cq->read_opcode = read_opcode;
        cq->read_vendor_err = read_vendor_err;
        cq->read_byte_len = read_byte_len;
        cq->read_imm_data = read_imm_data;
        cq->read_qp_num = read_qp_num;
        cq->read_src_qp = read_src_qp;
        cq->read_wc_flags = read_wc_flags;
        cq->read_slid = read_slid;
        cq->read_sl = read_sl;
        cq->read_completion_ts = read_completion_ts;
        cq->read_completion_wallclock_ns = read_completion_wallclock_ns;
        cq->read_dlid_path_bits = read_dlid_path_bits;
    }
    return cq;
}

struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context) {
    struct channel *channel = calloc(1, sizeof *channel);
    struct request request = REQUEST(create_comp_channel, .handle = context_of(context)->handle);
    struct created_with_fd created;
    int error = channel ? call_for_fd(service_of(context), &request, &created, &channel->verbs.fd) : ENOMEM;
    if (error) {
        free(channel);
        return fail_with(error);
    }
    channel->verbs.context = context;
    channel->handle = created.handle;
    return &channel->verbs;
}

int ibv_destroy_comp_channel(struct ibv_comp_channel *channel) {
    int fd = channel->fd;
    int error = destroy_and_free(channel->context, ((struct channel *)channel)->handle, channel);
    if (!error) {
        close(fd);
    }
    return error;
}

int ibv_get_cq_event(struct ibv_comp_channel *channel, struct ibv_cq **cq, void **cq_context) {
    struct service *service = service_of(channel->context);
    int fd = channel->fd;
    struct object *subject = NULL;
    while (!subject) { /* Another thread may destroy the queue just as we read its event. */
        uint32_t handle;
        ssize_t length = service->is_lost ? 0 : read(fd, &handle, sizeof handle);
        if (length != sizeof handle) {
            return as_minus_one(length < 0 ? errno : EIO);
        }
        pthread_mutex_lock(&service->objects_lock);
        subject = object_for_event(service, handle);
        pthread_mutex_unlock(&service->objects_lock);
    }
    *cq = &CONTAINER_OF(subject, struct cq, object)->verbs;
    *cq_context = (*cq)->cq_context;
    return 0;
}

void ibv_ack_cq_events(struct ibv_cq *cq, unsigned events) {
    object_acknowledge(&((struct cq *)cq)->object, events);
}
