/* Memory regions and memory windows. */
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
    bool is_on_demand = wanted.access & IBV_ACCESS_ON_DEMAND;
    if (!is_on_demand && mr->length <= service->device.max_region_bytes &&
        !is_usable(mr->addr, mr->length, wanted.access)) {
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
        /* A peer's WRITE comes without notice. */
        if (wanted.access & (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC | IBV_ACCESS_MW_BIND) && mr->addr) {
            WILL_BE_WRITTEN(mr->addr, mr->length);
        }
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

int advise_mr(struct ibv_pd *pd, enum ibv_advise_mr_advice advice, uint32_t flags, struct ibv_sge *ranges,
              uint32_t count) {
    if (advice > IBV_ADVISE_MR_ADVICE_PREFETCH_NO_FAULT || flags & ~IBV_ADVISE_MR_FLAG_FLUSH) {
        return as_errno(EOPNOTSUPP);
    }
    bool is_for_writing = advice == IBV_ADVISE_MR_ADVICE_PREFETCH_WRITE;
    int error = 0;
    for (struct ibv_sge *range = ranges; range < ranges + count && !error; range++) {
        struct request request = REQUEST(advise_mr, .pd = pd->handle, .lkey = range->lkey, .address = range->addr,
                                         .length_bytes = range->length, .is_for_writing = is_for_writing);
        struct reply reply;
        error = call(service_of(pd->context), &request, &reply);
        /* Only a program that waits for the prefetch learns that it failed. */
        if (!error && advice != IBV_ADVISE_MR_ADVICE_PREFETCH_NO_FAULT &&
            !is_usable((void *)reply.advise_mr.address, range->length, is_for_writing ? IBV_ACCESS_LOCAL_WRITE : 0) &&
            flags & IBV_ADVISE_MR_FLAG_FLUSH) {
            error = EFAULT;
        }
    }
    return as_errno(error);
}

struct ibv_mw *alloc_mw(struct ibv_pd *pd, enum ibv_mw_type type) {
    struct ibv_mw *mw = malloc(sizeof *mw);
    struct reply reply;
    int error = mw ? call(service_of(pd->context), &REQUEST(alloc_mw, .pd = pd->handle, .type = type), &reply) : ENOMEM;
    if (error) {
        free(mw);
        return fail_with(error);
    }
    *mw = (struct ibv_mw){
        .context = pd->context, .pd = pd, .rkey = reply.alloc_mw.key, .handle = reply.alloc_mw.handle, .type = type};
    return mw;
}

/* For a window of type 1, whose new key the library chooses. */
int bind_mw(struct ibv_qp *qp, struct ibv_mw *mw, struct ibv_mw_bind *bind) {
    struct ibv_send_wr *bad, request = {.wr_id = bind->wr_id,
                                        .opcode = IBV_WR_BIND_MW,
                                        .send_flags = bind->send_flags,
                                        .bind_mw = {mw, ibv_inc_rkey(mw->rkey), bind->bind_info}};
    int error = post_send(qp, &request, &bad);
    if (!error) {
        mw->rkey = request.bind_mw.rkey;
    }
    return error;
}

int dealloc_mw(struct ibv_mw *mw) {
    return destroy_and_free(mw->context, mw->handle, mw);
}

/* The engine accesses memory by its virtual address in this process, so copy-on-write after a fork does no harm. */
int ibv_fork_init(void) {
    return 0;
}

int ibv_dontfork_range(void *, size_t) {
    return 0;
}

int ibv_dofork_range(void *, size_t) {
    return 0;
}

enum ibv_fork_status ibv_is_fork_initialized(void) {
    return IBV_FORK_UNNEEDED;
}
