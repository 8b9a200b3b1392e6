/* Finding and opening the device, and its asynchronous events. */
#include <endian.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "verbs.h"

/* Vendor libraries such as libmlx5 read past the end of an ibv_device to see whether the device is theirs. The zeros
 * tell them that it is not. */
static struct {
    struct ibv_device verbs;
    void *zero_padding[16];
} device = {.verbs = {.node_type = IBV_NODE_CA,
                      .transport_type = IBV_TRANSPORT_IB,
                      .name = "jroce0",
                      .dev_name = "uverbs0",
                      .dev_path = "/sys/class/infiniband_verbs/uverbs0",
                      .ibdev_path = "/sys/class/infiniband/jroce0"}};

struct ibv_device **ibv_get_device_list(int *count) {
    struct ibv_device **list = service_get() ? calloc(2, sizeof *list) : NULL;
    if (list) {
        list[0] = &device.verbs;
    }
    if (count) {
        *count = list != NULL;
    }
    return list;
}

void ibv_free_device_list(struct ibv_device **list) {
    free(list);
}

const char *ibv_get_device_name(struct ibv_device *which) {
    return which->name;
}

/* The index is the kernel's number for a device. The kernel does not know this device, so the index is -1. */
int ibv_get_device_index(struct ibv_device *) {
    return -1;
}

__be64 ibv_get_device_guid(struct ibv_device *) {
    struct service *service = service_get();
    return service ? htobe64(service->device.guid) : 0;
}

struct ibv_context *ibv_open_device(struct ibv_device *which) {
    struct service *service = service_get();
    struct context *context = service ? calloc(1, sizeof *context) : NULL;
    if (!context) {
        return NULL;
    }
    struct created_with_fd created;
    int fd;
    int error = call_for_fd(service, &REQUEST(open_context), &created, &fd);
    if (error) {
        free(context);
        return fail_with(error);
    }
    context->service = service;
    context->handle = created.handle;
    /* For each function that is left out here, <infiniband/verbs.h> fails with EOPNOTSUPP. */
    context->verbs = (struct verbs_context){
        .sz = sizeof context->verbs,
        .query_port = query_port,
        .query_device_ex = query_device_ex,
        .create_cq_ex = create_cq_ex,
        .create_qp_ex = create_qp_ex,
        .open_qp = open_qp,
        .create_srq_ex = create_srq_ex,
        .get_srq_num = get_srq_num,
        .open_xrcd = open_xrcd,
        .close_xrcd = close_xrcd,
        .alloc_parent_domain = alloc_parent_domain,
        .alloc_td = alloc_td,
        .dealloc_td = dealloc_td,
        .advise_mr = advise_mr,
        .query_rt_values = query_rt_values,
    };
    context->verbs.context = (struct ibv_context){
        .device = which,
        .ops.alloc_mw = alloc_mw,
        .ops.bind_mw = bind_mw,
        .ops.dealloc_mw = dealloc_mw,
        .ops.poll_cq = poll_cq,
        .ops.req_notify_cq = req_notify_cq,
        .ops.post_send = post_send,
        .ops.post_recv = post_recv,
        .ops.post_srq_recv = post_srq_recv,
        .cmd_fd = fd,
        .async_fd = fd,
        .num_comp_vectors = COMPLETION_VECTORS,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .abi_compat = __VERBS_ABI_IS_EXTENDED,
    };
    return &context->verbs.context;
}

int ibv_close_device(struct ibv_context *verbs) {
    struct context *context = context_of(verbs);
    destroy(context->service, context->handle);
    close(verbs->async_fd);
    free(context);
    return 0;
}

static bool is_about_port(enum ibv_event_type type) {
    return type == IBV_EVENT_PORT_ACTIVE || type == IBV_EVENT_PORT_ERR || type == IBV_EVENT_GID_CHANGE;
}

int ibv_get_async_event(struct ibv_context *verbs, struct ibv_async_event *event) {
    struct context *context = context_of(verbs);
    struct service *service = context->service;
    struct taken_event taken;
    int error = take_event(service, context->handle, verbs->async_fd, &taken);
    if (error == EIO && !atomic_exchange(&context->has_reported_loss, true)) {
        *event = (struct ibv_async_event){.event_type = IBV_EVENT_DEVICE_FATAL};
        return 0;
    }
    if (error) {
        return as_minus_one(error);
    }
    struct object *subject = object_for_event(service, taken.subject);
    pthread_mutex_unlock(&service->objects_lock);
    event->event_type = taken.type;
    if (is_about_port(event->event_type)) {
        event->element.port_num = PORT_NUMBER;
    } else if (event->event_type == IBV_EVENT_CQ_ERR) {
        event->element.cq = &CONTAINER_OF(subject, struct cq, object)->verbs;
    } else if (event->event_type == IBV_EVENT_SRQ_LIMIT_REACHED) {
        event->element.srq = &CONTAINER_OF(subject, struct srq, object)->verbs;
    } else {
        event->element.qp = &CONTAINER_OF(subject, struct qp, object)->verbs;
    }
    return 0;
}

void ibv_ack_async_event(struct ibv_async_event *event) {
    if (event->event_type == IBV_EVENT_CQ_ERR) {
        object_acknowledge(&((struct cq *)event->element.cq)->object, 1);
    } else if (event->event_type == IBV_EVENT_SRQ_LIMIT_REACHED) {
        object_acknowledge(&((struct srq *)event->element.srq)->object, 1);
    } else if (event->event_type != IBV_EVENT_DEVICE_FATAL && !is_about_port(event->event_type)) {
        object_acknowledge(&((struct qp *)event->element.qp)->object, 1);
    }
}

const char *ibv_get_sysfs_path(void) {
    return "/sys";
}

int ibv_read_sysfs_file(const char *folder, const char *name, char *text, size_t size) {
    char path[2 * IBV_SYSFS_PATH_MAX];
    if (!*folder || !size || snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path) {
        return as_minus_one(ENOENT);
    }
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return -1;
    }
    ssize_t length = read(fd, text, size - 1);
    close(fd);
    if (length >= 0) {
        length -= length > 0 && text[length - 1] == '\n';
        text[length] = '\0';
    }
    return length;
}
