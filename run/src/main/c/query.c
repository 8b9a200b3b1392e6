/* Queries of the device and of its one port. */
#include <endian.h>
#include <unistd.h>

#include "verbs.h"

/* No vendor has this ID. With a real one, perftest and others would try that vendor's own features. */
enum { NO_VENDOR = 0xffffff };

enum { ACK_DELAY_CODE = 15, PHYSICAL_DISABLED = 3, PHYSICAL_LINK_UP = 5, SYSFS_ROCE_V2 = 1, CLOCK_KHZ = 1000000 };

static int gid_table_length(struct ibv_context *context) {
    return service_of(context)->device.gids;
}

/* A program that was built against other headers has a shorter or a longer structure. */
static int copy_out(void *to, size_t room, const void *from, size_t length) {
    memset(to, 0, room);
    memcpy(to, from, room < length ? room : length);
    return 0;
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attr) {
    struct service *service = service_of(context);
    struct device_attributes *device = &service->device;
    *attr = (struct ibv_device_attr){
        .fw_ver = "0.0.0",
        .node_guid = htobe64(device->guid),
        .sys_image_guid = htobe64(device->guid),
        .max_mr_size = device->max_region_bytes,
        .page_size_cap = ~(uint64_t)(sysconf(_SC_PAGESIZE) - 1),
        .vendor_id = NO_VENDOR,
        .max_qp = device->max_qps,
        .max_qp_wr = device->max_queue_depth,
        .device_cap_flags = IBV_DEVICE_SYS_IMAGE_GUID | IBV_DEVICE_RC_RNR_NAK_GEN | IBV_DEVICE_CURR_QP_STATE_MOD |
                            IBV_DEVICE_PORT_ACTIVE_EVENT | IBV_DEVICE_SRQ_RESIZE | IBV_DEVICE_XRC |
                            IBV_DEVICE_MEM_WINDOW | IBV_DEVICE_MEM_WINDOW_TYPE_2B | IBV_DEVICE_MEM_MGT_EXTENSIONS,
        .max_sge = POST_MAX_ENTRIES,
        .max_sge_rd = POST_MAX_ENTRIES,
        .max_cq = device->max_mappings,
        .max_cqe = device->max_cq_depth,
        .max_mr = device->max_objects,
        .max_pd = device->max_objects,
        .max_qp_rd_atom = device->max_reads,
        .max_res_rd_atom = device->max_reads * device->max_qps,
        .max_qp_init_rd_atom = device->max_reads,
        .atomic_cap = IBV_ATOMIC_HCA,
        .max_mw = device->max_objects,
        .max_mcast_grp = device->max_group_attachments,
        .max_mcast_qp_attach = device->max_group_attachments,
        .max_total_mcast_qp_attach = device->max_group_attachments,
        .max_ah = device->max_objects,
        .max_srq = device->max_objects,
        .max_srq_wr = device->max_queue_depth,
        .max_srq_sge = POST_MAX_ENTRIES,
        .max_pkeys = 1,
        .local_ca_ack_delay = ACK_DELAY_CODE,
        .phys_port_cnt = 1,
    };
    return as_errno(service_has_hung_up(service) ? EIO : 0);
}

int query_device_ex(struct ibv_context *context, const struct ibv_query_device_ex_input *,
                    struct ibv_device_attr_ex *attr, size_t length) {
    /* No memory is pinned, so every operation works with on-demand paging. */
    uint32_t datagrams = IBV_ODP_SUPPORT_SEND | IBV_ODP_SUPPORT_RECV | IBV_ODP_SUPPORT_SRQ_RECV;
    uint32_t unreliable = datagrams | IBV_ODP_SUPPORT_WRITE;
    uint32_t reliable = unreliable | IBV_ODP_SUPPORT_READ | IBV_ODP_SUPPORT_ATOMIC | ODP_FLUSH | ODP_ATOMIC_WRITE;
    struct ibv_device_attr_ex all = {
        .odp_caps = {IBV_ODP_SUPPORT | IBV_ODP_SUPPORT_IMPLICIT, {reliable, unreliable, datagrams}},
        .xrc_odp_caps = reliable,
        .completion_timestamp_mask = UINT64_MAX,
        .hca_core_clock = CLOCK_KHZ,
        .phys_port_cnt_ex = 1,
    };
    int error = ibv_query_device(context, &all.orig_attr);
    all.device_cap_flags_ex = all.orig_attr.device_cap_flags | DEVICE_FLUSH_GLOBAL | DEVICE_ATOMIC_WRITE;
    return error ? error : copy_out(attr, length, &all, sizeof all);
}

int query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr, size_t length) {
    struct service *service = service_of(context);
    if (port != PORT_NUMBER) {
        return as_errno(EINVAL);
    }
    struct device_attributes now = service->device;
    bool is_up = !query_device(service, &now) && now.is_up;
    struct ibv_port_attr all = {
        .state = is_up ? IBV_PORT_ACTIVE : IBV_PORT_DOWN,
        .max_mtu = IBV_MTU_4096,
        .active_mtu = path_mtu_code(&now),
        .gid_tbl_len = gid_table_length(context),
        .port_cap_flags = IBV_PORT_CM_SUP | IBV_PORT_IP_BASED_GIDS,
        .max_msg_sz = service->device.max_message_bytes,
        .pkey_tbl_len = 1,
        .max_vl_num = 1,
        .active_width = now.width_code,
        .active_speed = now.lane_speed_code,
        .phys_state = is_up ? PHYSICAL_LINK_UP : PHYSICAL_DISABLED,
        .link_layer = IBV_LINK_LAYER_ETHERNET,
        .flags = IBV_QPF_GRH_REQUIRED,
    };
    return copy_out(attr, length, &all, sizeof all);
}

/* Older programs call this function, which is now a macro. Their structure ends after the flags field. */
#undef ibv_query_port
int ibv_query_port(struct ibv_context *context, uint8_t port, struct _compat_ibv_port_attr *attr) {
    return query_port(context, port, (struct ibv_port_attr *)attr, offsetof(struct ibv_port_attr, port_cap_flags2));
}

int _ibv_query_gid_ex(struct ibv_context *context, uint32_t port, uint32_t index, struct ibv_gid_entry *entry,
                      uint32_t flags, size_t length) {
    struct service *service = service_of(context);
    if (port != PORT_NUMBER || flags || index >= (uint32_t)gid_table_length(context)) {
        return as_errno(EINVAL);
    }
    struct ibv_gid_entry all = {.gid_index = index,
                                .port_num = port,
                                .gid_type = IBV_GID_TYPE_ROCE_V2,
                                .ndev_ifindex = service->device.interface_index};
    struct reply reply;
    int error = call(service, &REQUEST(query_gid, .index = index), &reply);
    if (error) {
        return as_errno(error);
    }
    all.gid = reply.query_gid.gid;
    bool is_empty = !all.gid.global.subnet_prefix && !all.gid.global.interface_id;
    return is_empty ? as_errno(ENODATA) : copy_out(entry, length, &all, sizeof all);
}

ssize_t _ibv_query_gid_table(struct ibv_context *context, struct ibv_gid_entry *entries, size_t room, uint32_t flags,
                             size_t entry_bytes) {
    size_t count = 0;
    for (int index = 0; index < gid_table_length(context); index++) {
        struct ibv_gid_entry entry;
        int error = _ibv_query_gid_ex(context, PORT_NUMBER, index, &entry, flags, sizeof entry);
        if (error == ENODATA) {
            continue;
        }
        if (error || count == room) {
            return -as_errno(error ? error : EINVAL);
        }
        copy_out((char *)entries + count++ * entry_bytes, entry_bytes, &entry, sizeof entry);
    }
    return count;
}

int ibv_query_gid(struct ibv_context *context, uint8_t port, int index, union ibv_gid *gid) {
    struct ibv_gid_entry entry = {0}; /* An empty entry reads as zeros. */
    int error = ibv_query_gid_ex(context, port, index, &entry, 0);
    *gid = entry.gid;
    return error && error != ENODATA ? -1 : 0;
}

/* This function is private to rdma-core, but perftest and ibv_devinfo call it. */
int ibv_query_gid_type(struct ibv_context *context, uint8_t port, unsigned index, int *type) {
    *type = SYSFS_ROCE_V2;
    return as_minus_one(port == PORT_NUMBER && index < (unsigned)gid_table_length(context) ? 0 : EINVAL);
}

int ibv_query_pkey(struct ibv_context *, uint8_t port, int index, __be16 *pkey) {
    *pkey = DEFAULT_PKEY;
    return as_minus_one(port == PORT_NUMBER && index == 0 ? 0 : EINVAL);
}

int ibv_get_pkey_index(struct ibv_context *, uint8_t port, __be16 pkey) {
    return as_minus_one(port == PORT_NUMBER && pkey == DEFAULT_PKEY ? 0 : EINVAL);
}
