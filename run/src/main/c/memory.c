/* Protection domains and memory regions. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "verbs.h"

#undef ibv_reg_mr
#undef ibv_reg_mr_iova

/* Linux has these madvise values from 5.14 on, and older headers lack them. */
enum { POPULATE_READ = 22, POPULATE_WRITE = 23 };

struct mr {
    struct ibv_mr verbs;
    uint64_t iova;
    unsigned access;
};

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context) {
    struct ibv_pd *pd = malloc(sizeof *pd);
    struct reply reply;
    int error =
        pd ? call(service_of(context), &REQUEST(alloc_pd, .handle = context_of(context)->handle), &reply) : ENOMEM;
    if (error) {
        free(pd);
        return fail_with(error);
    }
    *pd = (struct ibv_pd){.context = context, .handle = reply.alloc_pd.handle};
    return pd;
}

int destroy_and_free(struct ibv_context *context, uint32_t handle, void *memory) {
    int error = destroy(service_of(context), handle);
    if (!error) {
        free(memory);
    }
    return as_errno(error);
}

int ibv_dealloc_pd(struct ibv_pd *pd) {
    return destroy_and_free(pd->context, pd->handle, pd);
}

/* jroce pins no memory. This faults the pages in instead, which fails for the same memory as pinning would. */
static bool is_usable(void *start, size_t length, unsigned access) {
    uintptr_t before = (uintptr_t)start % sysconf(_SC_PAGESIZE);
    int advice = access & IBV_ACCESS_LOCAL_WRITE ? POPULATE_WRITE : POPULATE_READ;
    bool is_known = madvise(NULL, 0, advice) == 0;
    void *page = (char *)start - before;
    return !length || !(is_known ? madvise(page, before + length, advice) : msync(page, before + length, MS_ASYNC));
}

/* Registers a new region, or changes an existing one. On failure the region stays as it was. */
static int register_as(struct mr *region, struct mr wanted, bool is_new) {
    struct ibv_mr *mr = &wanted.verbs;
    struct service *service = service_of(mr->context);
    if (wanted.access & IBV_ACCESS_ON_DEMAND) {
        return EOPNOTSUPP;
    }
    if (mr->length <= service->device.max_region_bytes && !is_usable(mr->addr, mr->length, wanted.access)) {
        return EFAULT;
    }
    struct mr_attributes attributes = {.pd = mr->pd->handle,
                                       .address = (uintptr_t)mr->addr,
                                       .length_bytes = mr->length,
                                       .iova = wanted.iova,
                                       .access = wanted.access};
    struct request request = is_new ? REQUEST(reg_mr, .attributes = attributes)
                                    : REQUEST(rereg_mr, .mr = mr->handle, .attributes = attributes);
    struct reply reply;
    int error = call(service, &request, &reply);
    if (!error) {
        struct created_mr created = is_new ? reply.reg_mr : reply.rereg_mr;
        mr->handle = created.handle;
        mr->lkey = mr->rkey = created.key;
        *region = wanted;
    }
    return error;
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *address, size_t length, uint64_t iova, unsigned access) {
    struct mr *region = malloc(sizeof *region);
    struct mr wanted = {{.context = pd->context, .pd = pd, .addr = address, .length = length}, iova, access};
    int error = region ? register_as(region, wanted, true) : ENOMEM;
    if (error) {
        free(region);
        return fail_with(error);
    }
    return &region->verbs;
}

struct ibv_mr *ibv_reg_mr_iova(struct ibv_pd *pd, void *address, size_t length, uint64_t iova, int access) {
    return ibv_reg_mr_iova2(pd, address, length, iova, access);
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *address, size_t length, int access) {
    return ibv_reg_mr_iova2(pd, address, length, (uintptr_t)address, access);
}

int ibv_rereg_mr(struct ibv_mr *mr, int flags, struct ibv_pd *pd, void *address, size_t length, int access) {
    struct mr wanted = *(struct mr *)mr;
    if (flags & IBV_REREG_MR_CHANGE_TRANSLATION) {
        wanted.verbs.addr = address;
        wanted.verbs.length = length;
        wanted.iova = (uintptr_t)address;
    }
    if (flags & IBV_REREG_MR_CHANGE_PD) {
        wanted.verbs.pd = pd;
    }
    if (flags & IBV_REREG_MR_CHANGE_ACCESS) {
        wanted.access = access;
    }
    bool is_valid =
        !(flags & ~IBV_REREG_MR_FLAGS_SUPPORTED) && wanted.verbs.pd && wanted.verbs.pd->context == mr->context;
    int error = is_valid ? register_as((struct mr *)mr, wanted, false) : EINVAL;
    /* This error code tells the program that the old region is still valid. */
    return as_errno(error) ? IBV_REREG_MR_ERR_INPUT : 0;
}

int ibv_dereg_mr(struct ibv_mr *mr) {
    return destroy_and_free(mr->context, mr->handle, mr);
}

/* The engine accesses memory by its virtual address in this process, so copy-on-write after a fork does no harm. */
int ibv_fork_init(void) {
    return 0;
}

enum ibv_fork_status ibv_is_fork_initialized(void) {
    return IBV_FORK_UNNEEDED;
}
