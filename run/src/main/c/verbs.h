/* The library's state for each verbs object. Each structure begins with the public one that the program sees. */
#pragma once

#include "newer.h"
#include "object.h"

/* Another process writes the bytes that arrive, so valgrind has to be told that they are not left uninitialised. */
#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#define WILL_BE_WRITTEN(address, length) ((void)VALGRIND_MAKE_MEM_DEFINED_IF_ADDRESSABLE(address, length))
#else
#define WILL_BE_WRITTEN(address, length) ((void)(address), (void)(length))
#endif

enum { PORT_NUMBER = 1, DEFAULT_PKEY = 0xffff, COMPLETION_VECTORS = 1 };

struct context {
    struct verbs_context verbs;
    struct service *service;
    uint32_t handle;
    atomic_bool has_reported_loss;
};

struct ah {
    struct ibv_ah verbs;
    uint32_t number;
};

struct cq {
    union {
        struct ibv_cq verbs;
        struct ibv_cq_ex extended;
    };
    struct object object;
    struct ring ring;

    /* Between ibv_start_poll and ibv_end_poll. */
    struct ibv_wc current;
    uint64_t current_time_ns;
};

/* A send or receive queue. Its free space follows from two counters, so a post needs no call to the service. */
struct queue {
    int32_t record_type;
    uint32_t number;
    uint32_t depth, max_entries, max_inline_bytes;
    uint64_t posted;
    _Atomic uint64_t *retired;
};

struct xrcd {
    struct ibv_xrcd verbs;
    uint32_t handle;
    int fd; /* It keeps the file's inode number from being given out again. */
};

struct srq {
    struct ibv_srq verbs;
    struct object object;
    struct queue receives;
};

/* A PostRecord. Its scatter entries have the same layout as ibv_sge. */
struct post {
    uint32_t rest_bytes;
    struct post_header header;
    union {
        struct ibv_sge entries[POST_MAX_ENTRIES];
        uint8_t inline_data[POST_MAX_INLINE_BYTES];
    };
};

/* The work requests that were built since ibv_wr_start. */
struct batch {
    struct post *posts;
    uint32_t count, capacity;
    int error;
};

struct qp {
    union {
        struct ibv_qp verbs;
        struct ibv_qp_ex extended;
        struct newer_qp_ex newer;
    };
    struct object object;
    struct slot *slot;
    struct queue sends, receives;
    bool signals_all;
    struct batch batch;
};

static inline struct context *context_of(struct ibv_context *context) {
    return CONTAINER_OF(context, struct context, verbs.context);
}

static inline struct service *service_of(struct ibv_context *context) {
    return context_of(context)->service;
}

/* The address is in network byte order. */
union ibv_gid gid_of_ipv4(uint32_t address);

struct address_attributes to_address_attributes(const struct ibv_ah_attr *attr);
struct ibv_ah_attr to_ah_attr(const struct address_attributes *address);
struct ibv_qp_attr to_qp_attr(const struct qp_values *attributes);

struct queue queue_of(int32_t record_type, uint32_t depth, uint32_t entries, uint32_t inline_bytes);

struct queue_capacity capacity_of(const struct queue *queue);

void forget_completions(struct ibv_cq *cq, uint32_t qpn);

/* Destroys an object that never has events, so there are no acknowledgements to wait for. */
int destroy_and_free(struct ibv_context *context, uint32_t handle, void *memory);

/* The inline functions of <infiniband/verbs.h> call these through the context's function pointers. */
int query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr, size_t length);
int query_device_ex(struct ibv_context *context, const struct ibv_query_device_ex_input *input,
                    struct ibv_device_attr_ex *attr, size_t length);
struct ibv_cq_ex *create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr);
struct ibv_qp *create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr);
struct ibv_qp *open_qp(struct ibv_context *context, struct ibv_qp_open_attr *attr);
struct ibv_srq *create_srq_ex(struct ibv_context *context, struct ibv_srq_init_attr_ex *attr);
int get_srq_num(struct ibv_srq *srq, uint32_t *number);
struct ibv_xrcd *open_xrcd(struct ibv_context *context, struct ibv_xrcd_init_attr *attr);
int close_xrcd(struct ibv_xrcd *xrcd);
struct ibv_pd *alloc_parent_domain(struct ibv_context *context, struct ibv_parent_domain_init_attr *attr);
struct ibv_td *alloc_td(struct ibv_context *context, struct ibv_td_init_attr *attr);
int dealloc_td(struct ibv_td *td);
struct ibv_mw *alloc_mw(struct ibv_pd *pd, enum ibv_mw_type type);
int bind_mw(struct ibv_qp *qp, struct ibv_mw *mw, struct ibv_mw_bind *bind);
int dealloc_mw(struct ibv_mw *mw);
int advise_mr(struct ibv_pd *pd, enum ibv_advise_mr_advice advice, uint32_t flags, struct ibv_sge *ranges,
              uint32_t count);
int query_rt_values(struct ibv_context *context, struct ibv_values_ex *values);
int poll_cq(struct ibv_cq *cq, int count, struct ibv_wc *completions);
int req_notify_cq(struct ibv_cq *cq, int solicited_only);
int post_send(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **bad);
int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *request, struct ibv_recv_wr **bad);
int post_srq_recv(struct ibv_srq *srq, struct ibv_recv_wr *request, struct ibv_recv_wr **bad);

/* The steps of a post, which ibv_post_send and the ibv_wr_* calls share. Each returns 0 or an errno. */
int post_begin(struct post *post, struct qp *qp, enum ibv_wr_opcode opcode, uint64_t id, unsigned flags);
int post_set_entries(struct post *post, struct queue *queue, const struct ibv_sge *entries, size_t count);
int post_add_inline(struct post *post, struct queue *queue, const void *bytes, size_t length);
int post_set_destination(struct post *post, struct ibv_ah *ah, uint32_t qpn, uint32_t qkey);
int post_set_window(struct post *post, struct ibv_mw *mw, uint32_t rkey, const struct ibv_mw_bind_info *bind);

/* Posts all of the requests, or none. */
int post_batch(struct qp *qp, const struct post *posts, uint32_t count);

void install_wr_calls(struct ibv_qp_ex *qp);

static inline struct slot *slot_at(struct service *service, uint32_t number) {
    return (struct slot *)(service->posts.bytes + POSTS_SLOTS) + number;
}

/* Returns the path MTU as an ibv_mtu. */
static inline uint8_t path_mtu_code(const struct device_attributes *device) {
    return __builtin_ctzl(device->path_mtu_bytes) - 7;
}
