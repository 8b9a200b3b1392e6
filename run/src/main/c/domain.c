/* Protection domains, parent domains, thread domains and XRC domains. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "verbs.h"

int destroy_and_free(struct ibv_context *context, uint32_t handle, void *memory) {
    int error = destroy(service_of(context), handle);
    if (!error) {
        free(memory);
    }
    return as_errno(error);
}

static struct ibv_pd *create_pd(struct ibv_context *context, const struct request *request) {
    struct ibv_pd *pd = malloc(sizeof *pd);
    struct reply reply;
    int error = pd ? call(service_of(context), request, &reply) : ENOMEM;
    if (error) {
        free(pd);
        return fail_with(error);
    }
    *pd = (struct ibv_pd){.context = context, .handle = reply.alloc_pd.handle};
    return pd;
}

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context) {
    return create_pd(context, &REQUEST(alloc_pd, .handle = context_of(context)->handle));
}

/* The program's allocators are never called, because the queues are in the service or in memory that it shares. */
struct ibv_pd *alloc_parent_domain(struct ibv_context *context, struct ibv_parent_domain_init_attr *attr) {
    if (!attr->pd || attr->pd->context != context ||
        attr->comp_mask & ~(IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS | IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT)) {
        return fail_with(EINVAL);
    }
    return create_pd(context, &REQUEST(alloc_parent_domain, .handle = attr->pd->handle));
}

int ibv_dealloc_pd(struct ibv_pd *pd) {
    return destroy_and_free(pd->context, pd->handle, pd);
}

/* A thread domain is the program's promise that locks are not needed. We take them anyway. */
struct ibv_td *alloc_td(struct ibv_context *context, struct ibv_td_init_attr *attr) {
    struct ibv_td *td = attr->comp_mask ? fail_with(EINVAL) : malloc(sizeof *td);
    if (td) {
        td->context = context;
    }
    return td;
}

int dealloc_td(struct ibv_td *td) {
    free(td);
    return 0;
}

struct ibv_xrcd *open_xrcd(struct ibv_context *context, struct ibv_xrcd_init_attr *attr) {
    if (attr->comp_mask != (IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS)) {
        return fail_with(EINVAL);
    }
    struct stat file = {0};
    bool has_file = attr->fd != -1;
    int fd = has_file && fstat(attr->fd, &file) == 0 ? fcntl(attr->fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (has_file && fd < 0) {
        return NULL;
    }
    struct xrcd *xrcd = malloc(sizeof *xrcd);
    struct request request = REQUEST(
        open_xrcd, .context = context_of(context)->handle, .has_file = has_file, .file_system = file.st_dev,
        .inode = file.st_ino, .creates = !has_file || attr->oflags & O_CREAT, .is_exclusive = attr->oflags & O_EXCL);
    struct reply reply;
    int error = xrcd ? call(service_of(context), &request, &reply) : ENOMEM;
    if (error) {
        close(fd);
        free(xrcd);
        return fail_with(error);
    }
    *xrcd = (struct xrcd){.verbs.context = context, .handle = reply.open_xrcd.handle, .fd = fd};
    return &xrcd->verbs;
}

int close_xrcd(struct ibv_xrcd *verbs) {
    struct xrcd xrcd = *(struct xrcd *)verbs;
    int error = destroy_and_free(verbs->context, xrcd.handle, verbs);
    if (!error && xrcd.fd >= 0) {
        close(xrcd.fd);
    }
    return error;
}
