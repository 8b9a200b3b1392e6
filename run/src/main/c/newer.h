/* What rdma-core has added since release 39, under names of our own, so that the library is the same whichever headers
 * it is built with. */
#pragma once

#include <infiniband/verbs.h>

enum { WR_FLUSH = 14, WR_ATOMIC_WRITE = 15 };
enum { WC_FLUSH = 8, WC_ATOMIC_WRITE = 9 };
enum { QP_WITH_FLUSH = 1 << 11, QP_WITH_ATOMIC_WRITE = 1 << 12 };
enum { ODP_FLUSH = 1 << 6, ODP_ATOMIC_WRITE = 1 << 7 };
enum { FLUSH_WHOLE_REGION = 1 };

#define DEVICE_FLUSH_GLOBAL (1ull << 38)
#define DEVICE_ATOMIC_WRITE (1ull << 40)

/* An ibv_qp_ex. */
struct newer_qp_ex {
    char older[offsetof(struct ibv_qp_ex, wr_abort) + sizeof(void *)];
    void (*wr_atomic_write)(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address, const void *word);
    void (*wr_flush)(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address, size_t length, uint8_t placement,
                     uint8_t selectivity);
};

/* The start of an ibv_mr_init_attr. */
struct mr_init_attr {
    size_t length;
    int access;
    uint64_t comp_mask;
    uint64_t iova;
    void *address;
};

enum { MR_HAS_IOVA = 1 << 0, MR_HAS_ADDRESS = 1 << 1, MR_HAS_BUFFER = 1 << 5 };
