/* The functions that newer releases of rdma-core declare. The aliases keep clear of those declarations. */
#include <stdlib.h>
#include <unistd.h>

#include "verbs.h"

#define EXPORTED_AS(name) __asm__(#name)

struct ibv_mr *reg_mr_ex(struct ibv_pd *pd, struct mr_init_attr *attr) EXPORTED_AS(ibv_reg_mr_ex);
void *alloc_buf(struct ibv_pd *pd, size_t length, void **handle) EXPORTED_AS(ibv_alloc_buf);
void free_buf(void *handle) EXPORTED_AS(ibv_free_buf);
struct ibv_mr *reg_buf_mr(struct ibv_pd *pd, void *handle, void *address, size_t length, int access)
    EXPORTED_AS(ibv_reg_buf_mr);
int query_port_speed(struct ibv_context *context, uint32_t port, uint64_t *speed) EXPORTED_AS(ibv_query_port_speed);

struct ibv_mr *reg_mr_ex(struct ibv_pd *pd, struct mr_init_attr *attr) {
    if (attr->comp_mask & ~(MR_HAS_IOVA | MR_HAS_ADDRESS | MR_HAS_BUFFER)) {
        return fail_with(EOPNOTSUPP);
    }
    if (!(attr->comp_mask & MR_HAS_ADDRESS)) {
        return fail_with(EINVAL);
    }
    uint64_t iova = attr->comp_mask & MR_HAS_IOVA ? attr->iova : (uintptr_t)attr->address;
    return ibv_reg_mr_iova2(pd, attr->address, attr->length, iova, attr->access);
}

/* Any memory will do for this device, so a buffer is its own handle. */
void *alloc_buf(struct ibv_pd *, size_t length, void **handle) {
    int error = length ? posix_memalign(handle, sysconf(_SC_PAGESIZE), length) : EINVAL;
    return error ? fail_with(error) : memset(*handle, 0, length);
}

void free_buf(void *handle) {
    free(handle);
}

struct ibv_mr *reg_buf_mr(struct ibv_pd *pd, void *, void *address, size_t length, int access) {
    return ibv_reg_mr_iova2(pd, address, length, (uintptr_t)address, access);
}

int query_port_speed(struct ibv_context *context, uint32_t port, uint64_t *speed) {
    enum { MBPS_PER_UNIT = 100 };
    struct device_attributes now;
    int error = port == PORT_NUMBER ? query_device(service_of(context), &now) : EINVAL;
    if (!error) {
        *speed = now.speed_mbps / MBPS_PER_UNIT;
    }
    return as_errno(error);
}
