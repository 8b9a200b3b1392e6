/* Generated from Call.java by ProtocolHeader.java. Do not edit: ProtocolTest says how to update it. */
// clang-format off
#pragma once

#include <infiniband/verbs.h>

enum {
    MESSAGE_BYTES = 640,
    PRIVATE_DATA_ROOM_BYTES = 256,
};

enum {
    CALL_hello,
    CALL_destroy,
    CALL_take_event,
    CALL_query_device,
    CALL_query_gid,
    CALL_open_context,
    CALL_alloc_pd,
    CALL_alloc_parent_domain,
    CALL_alloc_mw,
    CALL_advise_mr,
    CALL_reg_mr,
    CALL_rereg_mr,
    CALL_create_ah,
    CALL_create_comp_channel,
    CALL_create_cq,
    CALL_resize_cq,
    CALL_open_xrcd,
    CALL_create_srq,
    CALL_modify_srq,
    CALL_resize_srq,
    CALL_query_srq,
    CALL_create_qp,
    CALL_create_xrc_target,
    CALL_open_xrc_target,
    CALL_attach_mcast,
    CALL_detach_mcast,
    CALL_modify_qp,
    CALL_query_qp,
    CALL_create_event_channel,
    CALL_create_id,
    CALL_migrate_id,
    CALL_set_option,
    CALL_bind_addr,
    CALL_resolve_addr,
    CALL_resolve_route,
    CALL_init_qp_attr,
    CALL_listen,
    CALL_join_multicast,
    CALL_connect,
    CALL_accept,
    CALL_reject,
    CALL_establish,
    CALL_disconnect,
    CALL_COUNT
};

enum {
    QP_STATE,
    QP_CUR_STATE,
    QP_EN_SQD_ASYNC_NOTIFY,
    QP_ACCESS_FLAGS,
    QP_PKEY_INDEX,
    QP_PORT,
    QP_QKEY,
    QP_AV,
    QP_PATH_MTU,
    QP_TIMEOUT,
    QP_RETRY_CNT,
    QP_RNR_RETRY,
    QP_RQ_PSN,
    QP_MAX_QP_RD_ATOMIC,
    QP_MIN_RNR_TIMER,
    QP_SQ_PSN,
    QP_MAX_DEST_RD_ATOMIC,
    QP_PATH_MIG_STATE,
    QP_DEST_QPN,
    QP_ATTRIBUTE_COUNT
};

struct private_data {
    uint64_t length;
    uint8_t bytes[PRIVATE_DATA_ROOM_BYTES];
};

struct hello {
    uint64_t identity_page_address;
};

struct by_handle {
    uint64_t handle;
};

struct no_fields {
};

struct query_gid {
    uint64_t index;
};

struct alloc_mw {
    uint64_t pd;
    uint64_t type;
};

struct advise_mr {
    uint64_t pd;
    uint64_t lkey;
    uint64_t address;
    uint64_t length_bytes;
    uint64_t is_for_writing;
};

struct mr_attributes {
    uint64_t pd;
    uint64_t address;
    uint64_t length_bytes;
    uint64_t iova;
    uint64_t access;
};

struct reg_mr {
    struct mr_attributes attributes;
};

struct rereg_mr {
    uint64_t mr;
    struct mr_attributes attributes;
};

struct address_attributes {
    union ibv_gid remote;
    uint64_t flow_label;
    uint64_t gid_index;
    uint64_t hop_limit;
    uint64_t traffic_class;
    uint64_t service_level;
    uint64_t is_global;
    uint64_t port;
};

struct create_ah {
    uint64_t pd;
    struct address_attributes address;
    uint64_t waited_ms;
};

struct create_cq {
    uint64_t context;
    uint64_t channel;
    uint64_t depth;
    uint64_t has_timestamps;
};

struct resize {
    uint64_t queue;
    uint64_t depth;
};

struct open_xrcd {
    uint64_t context;
    uint64_t has_file;
    uint64_t file_system;
    uint64_t inode;
    uint64_t creates;
    uint64_t is_exclusive;
};

struct queue_capacity {
    uint64_t depth;
    uint64_t max_entries;
    uint64_t max_inline_bytes;
};

struct create_srq {
    uint64_t pd;
    struct queue_capacity capacity;
    uint64_t xrcd;
    uint64_t cq;
};

struct modify_srq {
    uint64_t srq;
    uint64_t limit;
};

struct create_qp {
    uint64_t pd;
    uint64_t send_cq;
    uint64_t receive_cq;
    uint64_t srq;
    uint64_t type;
    struct queue_capacity send;
    struct queue_capacity receive;
};

struct open_xrc_target {
    uint64_t xrcd;
    uint64_t qpn;
};

struct qp_and_group {
    uint64_t qp;
    union ibv_gid group;
};

struct qp_values {
    uint64_t mask;
    uint64_t values[QP_ATTRIBUTE_COUNT];
    struct address_attributes address;
    uint64_t is_draining;
};

struct modify_qp {
    uint64_t qp;
    struct qp_values attributes;
    uint64_t waited_ms;
};

struct create_id {
    uint64_t channel;
    uint64_t is_for_datagrams;
};

struct migrate_id {
    uint64_t id;
    uint64_t channel;
};

struct set_option {
    uint64_t id;
    uint64_t name;
    uint64_t value;
};

struct cm_address {
    union ibv_gid gid;
    uint64_t port;
};

struct bind_addr {
    uint64_t id;
    struct cm_address address;
};

struct resolve_addr {
    uint64_t id;
    struct cm_address source;
    struct cm_address destination;
    uint64_t timeout_ms;
};

struct by_id {
    uint64_t id;
};

struct init_qp_attr {
    uint64_t id;
    uint64_t state;
};

struct listen_on_id {
    uint64_t id;
    uint64_t backlog;
};

struct join_multicast {
    uint64_t id;
    union ibv_gid group;
};

struct conn_param {
    uint64_t qp;
    uint64_t qpn;
    uint64_t uses_srq;
    uint64_t responder_resources;
    uint64_t initiator_depth;
    uint64_t retries;
    uint64_t rnr_retries;
    struct private_data private_data;
};

struct connect_or_accept {
    uint64_t id;
    struct conn_param parameters;
};

struct reject_peer {
    uint64_t id;
    struct private_data private_data;
};

struct request {
    uint64_t call;
    union {
        struct hello hello;
        struct by_handle destroy;
        struct by_handle take_event;
        struct no_fields query_device;
        struct query_gid query_gid;
        struct no_fields open_context;
        struct by_handle alloc_pd;
        struct by_handle alloc_parent_domain;
        struct alloc_mw alloc_mw;
        struct advise_mr advise_mr;
        struct reg_mr reg_mr;
        struct rereg_mr rereg_mr;
        struct create_ah create_ah;
        struct by_handle create_comp_channel;
        struct create_cq create_cq;
        struct resize resize_cq;
        struct open_xrcd open_xrcd;
        struct create_srq create_srq;
        struct modify_srq modify_srq;
        struct resize resize_srq;
        struct by_handle query_srq;
        struct create_qp create_qp;
        struct by_handle create_xrc_target;
        struct open_xrc_target open_xrc_target;
        struct qp_and_group attach_mcast;
        struct qp_and_group detach_mcast;
        struct modify_qp modify_qp;
        struct by_handle query_qp;
        struct no_fields create_event_channel;
        struct create_id create_id;
        struct migrate_id migrate_id;
        struct set_option set_option;
        struct bind_addr bind_addr;
        struct resolve_addr resolve_addr;
        struct by_id resolve_route;
        struct init_qp_attr init_qp_attr;
        struct listen_on_id listen;
        struct join_multicast join_multicast;
        struct connect_or_accept connect;
        struct connect_or_accept accept;
        struct reject_peer reject;
        struct by_id establish;
        struct by_id disconnect;
        uint8_t room[MESSAGE_BYTES - sizeof(uint64_t)];
    };
};
_Static_assert(sizeof(struct request) == MESSAGE_BYTES, "a call is too large");

struct hello_reply {
    uint64_t post_ring_fd_index;
    uint64_t doorbell_fd_index;
};

struct cm_details {
    uint64_t status;
    uint64_t listener;
    struct cm_address local;
    struct cm_address remote;
    struct address_attributes path;
    uint64_t qpn;
    uint64_t qkey;
    uint64_t responder_resources;
    uint64_t initiator_depth;
    uint64_t retries;
    uint64_t rnr_retries;
    uint64_t uses_srq;
    struct private_data private_data;
};

struct taken_event {
    uint64_t subject;
    uint64_t type;
    struct cm_details cm;
};

struct device_attributes {
    uint64_t guid;
    uint64_t path_mtu_bytes;
    uint64_t speed_mbps;
    uint64_t width_code;
    uint64_t lane_speed_code;
    uint64_t gids;
    uint64_t interface_index;
    uint64_t is_up;
    uint64_t max_qps;
    uint64_t max_queue_depth;
    uint64_t max_cq_depth;
    uint64_t max_reads;
    uint64_t max_message_bytes;
    uint64_t max_region_bytes;
    uint64_t max_objects;
    uint64_t max_group_attachments;
    uint64_t max_mappings;
};

struct gid_entry {
    union ibv_gid gid;
};

struct created_with_fd {
    uint64_t handle;
    uint64_t ring_bytes;
};

struct created {
    uint64_t handle;
};

struct created_mr {
    uint64_t handle;
    uint64_t key;
};

struct program_address {
    uint64_t address;
};

struct created_ah {
    uint64_t handle;
    uint64_t number;
};

struct created_queue {
    uint64_t handle;
    uint64_t number;
    uint64_t slot;
};

struct srq_limit {
    uint64_t limit;
};

struct disconnect_reply {
    uint64_t event_follows;
};

struct reply {
    uint64_t error;
    union {
        struct hello_reply hello;
        struct no_fields destroy;
        struct taken_event take_event;
        struct device_attributes query_device;
        struct gid_entry query_gid;
        struct created_with_fd open_context;
        struct created alloc_pd;
        struct created alloc_parent_domain;
        struct created_mr alloc_mw;
        struct program_address advise_mr;
        struct created_mr reg_mr;
        struct created_mr rereg_mr;
        struct created_ah create_ah;
        struct created_with_fd create_comp_channel;
        struct created_with_fd create_cq;
        struct created_with_fd resize_cq;
        struct created open_xrcd;
        struct created_queue create_srq;
        struct no_fields modify_srq;
        struct no_fields resize_srq;
        struct srq_limit query_srq;
        struct created_queue create_qp;
        struct created_queue create_xrc_target;
        struct created_queue open_xrc_target;
        struct no_fields attach_mcast;
        struct no_fields detach_mcast;
        struct no_fields modify_qp;
        struct qp_values query_qp;
        struct created_with_fd create_event_channel;
        struct created create_id;
        struct no_fields migrate_id;
        struct no_fields set_option;
        struct cm_address bind_addr;
        struct no_fields resolve_addr;
        struct no_fields resolve_route;
        struct qp_values init_qp_attr;
        struct cm_address listen;
        struct no_fields join_multicast;
        struct no_fields connect;
        struct no_fields accept;
        struct no_fields reject;
        struct no_fields establish;
        struct disconnect_reply disconnect;
        uint8_t room[MESSAGE_BYTES - sizeof(uint64_t)];
    };
};
_Static_assert(sizeof(struct reply) == MESSAGE_BYTES, "a call is too large");

enum {
    VERB_WRITE = 0,
    VERB_SEND = 1,
    VERB_RECEIVE = 2,
    VERB_RECEIVE_WRITE = 3,
    VERB_READ = 4,
    VERB_COMPARE_SWAP = 5,
    VERB_FETCH_ADD = 6,
    VERB_FLUSH = 7,
    VERB_ATOMIC_WRITE = 8,
    VERB_BIND_WINDOW = 9,
    VERB_LOCAL_INVALIDATE = 10,
};

enum {
    RING_HEAD_POSITION_OFFSET = 384,
    RING_TAIL_POSITION_OFFSET = 128,
    RING_TRAILER_LENGTH = 768,
};

enum {
    POSTS_ASLEEP = 263168,
    POSTS_HEARTBEAT = 263296,
    POSTS_RING_BYTES = 262144,
    POSTS_SLOTS = 266240,
    POSTS_SLOT_BYTES = 32,
    POSTS_SLOT_COUNT = 131072,
};

enum {
    POST_FLAG_FENCE = 8,
    POST_FLAG_IMMEDIATE = 2,
    POST_FLAG_INLINE = 16,
    POST_FLAG_INVALIDATE = 32,
    POST_FLAG_IPV4 = 64,
    POST_FLAG_IPV6 = 128,
    POST_FLAG_SIGNALLED = 1,
    POST_FLAG_SOLICITED = 4,
    POST_HEADER_LENGTH = 56,
    POST_MAX_ENTRIES = 16,
    POST_MAX_INLINE_BYTES = 1024,
    POST_TYPE_QP = 1,
    POST_TYPE_SRQ = 2,
};

enum {
    FETH_GLOBAL_VISIBILITY = 1,
    FETH_PERSISTENCE = 2,
    FETH_WHOLE_REGION = 16,
};

enum {
    CQ_ARMED = 0,
    CQ_ARMED_FOR_ANY = 2,
    CQ_ARMED_FOR_SOLICITED = 1,
    CQ_OVERRUN = 64,
    CQ_TAIL_BYTES = 128,
};

struct slot {
    _Alignas(POSTS_SLOT_BYTES) _Atomic uint64_t sends_retired;
    _Atomic uint64_t receives_retired;
    _Atomic uint32_t state;
};
_Static_assert(offsetof(struct slot, sends_retired) == 0, "offset");
_Static_assert(offsetof(struct slot, receives_retired) == 8, "offset");
_Static_assert(offsetof(struct slot, state) == 16, "offset");

struct post_header {
    uint32_t qpn;
    uint16_t verb;
    uint16_t flags;
    uint64_t id;
    uint64_t remote_address;
    uint32_t remote_key;
    union { uint32_t immediate, key_to_invalidate; };
    union { uint64_t swap_or_add, range_bytes; };
    union { uint64_t compare, window_rights, flush_type; };
    union { uint32_t address_handle, region_key; };
    union { uint32_t remote_qpn, remote_srq; };
};
_Static_assert(offsetof(struct post_header, qpn) == 0, "offset");
_Static_assert(offsetof(struct post_header, verb) == 4, "offset");
_Static_assert(offsetof(struct post_header, flags) == 6, "offset");
_Static_assert(offsetof(struct post_header, id) == 8, "offset");
_Static_assert(offsetof(struct post_header, remote_address) == 16, "offset");
_Static_assert(offsetof(struct post_header, remote_key) == 24, "offset");
_Static_assert(offsetof(struct post_header, immediate) == 28, "offset");
_Static_assert(offsetof(struct post_header, key_to_invalidate) == 28, "offset");
_Static_assert(offsetof(struct post_header, swap_or_add) == 32, "offset");
_Static_assert(offsetof(struct post_header, range_bytes) == 32, "offset");
_Static_assert(offsetof(struct post_header, compare) == 40, "offset");
_Static_assert(offsetof(struct post_header, window_rights) == 40, "offset");
_Static_assert(offsetof(struct post_header, flush_type) == 40, "offset");
_Static_assert(offsetof(struct post_header, address_handle) == 48, "offset");
_Static_assert(offsetof(struct post_header, region_key) == 48, "offset");
_Static_assert(offsetof(struct post_header, remote_qpn) == 52, "offset");
_Static_assert(offsetof(struct post_header, remote_srq) == 52, "offset");
_Static_assert(sizeof(struct post_header) == POST_HEADER_LENGTH, "size");

struct completion {
    uint64_t id;
    uint32_t qpn;
    uint32_t bytes;
    uint32_t immediate;
    uint8_t status;
    uint8_t verb;
    uint16_t flags;
    uint32_t source_qpn;
    uint64_t time_ns;
};
_Static_assert(offsetof(struct completion, id) == 0, "offset");
_Static_assert(offsetof(struct completion, qpn) == 8, "offset");
_Static_assert(offsetof(struct completion, bytes) == 12, "offset");
_Static_assert(offsetof(struct completion, immediate) == 16, "offset");
_Static_assert(offsetof(struct completion, status) == 20, "offset");
_Static_assert(offsetof(struct completion, verb) == 21, "offset");
_Static_assert(offsetof(struct completion, flags) == 22, "offset");
_Static_assert(offsetof(struct completion, source_qpn) == 24, "offset");
_Static_assert(offsetof(struct completion, time_ns) == 32, "offset");
