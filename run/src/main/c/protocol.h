/* What the library and the service have agreed on. Each part names the Java class that holds the other half. */
#pragma once

#include <stdint.h>

/* Call */
enum call {
    CALL_HELLO,
    CALL_DESTROY,
    CALL_TAKE_EVENT,
    CALL_QUERY_DEVICE,
    CALL_QUERY_GID,
    CALL_OPEN_CONTEXT,
    CALL_ALLOC_PD,
    CALL_REG_MR,
    CALL_REREG_MR,
    CALL_CREATE_AH,
    CALL_CREATE_COMP_CHANNEL,
    CALL_CREATE_CQ,
    CALL_CREATE_SRQ,
    CALL_MODIFY_SRQ,
    CALL_QUERY_SRQ,
    CALL_CREATE_QP,
    CALL_MODIFY_QP,
    CALL_QUERY_QP,
    CALL_CREATE_EVENT_CHANNEL,
    CALL_CREATE_ID,
    CALL_MIGRATE_ID,
    CALL_SET_OPTION,
    CALL_BIND_ADDR,
    CALL_RESOLVE_ADDR,
    CALL_RESOLVE_ROUTE,
    CALL_INIT_QP_ATTR,
    CALL_LISTEN,
    CALL_CONNECT,
    CALL_ACCEPT,
    CALL_REJECT,
    CALL_ESTABLISH,
    CALL_DISCONNECT,
};

/* Message */
enum { MESSAGE_BYTES = 640 };

/* Agrona's RingBufferDescriptor. The positions lie in a trailer after the records. */
enum { RING_TAIL = 128, RING_HEAD = 384, RING_TRAILER_BYTES = 768 };

/* PostRing */
enum {
    POSTS_RING_BYTES = 262144,
    POSTS_ASLEEP = 263168,
    POSTS_HEARTBEAT = 263296,
    POSTS_SLOTS = 266240,
    POSTS_SLOT_COUNT = 131072,
};

struct slot {
    _Atomic uint64_t sends_retired;
    _Atomic uint64_t receives_retired;
    _Atomic uint32_t state;
    uint32_t unused[3];
};

/* Verb */
enum { VERB_WRITE, VERB_SEND, VERB_RECEIVE, VERB_RECEIVE_WRITE, VERB_READ, VERB_COMPARE_SWAP, VERB_FETCH_ADD };

/* PostRecord */
enum {
    POST_TYPE_QP = 1,
    POST_TYPE_SRQ = 2,
    POST_MAX_ENTRIES = 16,
    POST_MAX_INLINE_BYTES = 1024,
    POST_FLAG_SIGNALLED = 1,
    POST_FLAG_IMMEDIATE = 2,
    POST_FLAG_SOLICITED = 4,
    POST_FLAG_FENCE = 8,
    POST_FLAG_INLINE = 16,
};

struct post_header {
    uint32_t qpn;
    uint16_t verb;
    uint16_t flags;
    uint64_t id;
    uint64_t remote_address;
    uint32_t remote_key;
    uint32_t immediate;
    uint64_t swap_or_add;
    uint64_t compare;
    uint32_t address_handle;
    uint32_t remote_qpn;
};

/* CompletionRing */
struct completion {
    uint64_t id;
    uint32_t qpn;
    uint32_t bytes;
    uint32_t immediate;
    uint8_t status;
    uint8_t verb;
    uint16_t flags;
    uint32_t source_qpn;
};

/* HostedCq. The words lie after the ring's trailer. */
enum { CQ_ARMED = 0, CQ_OVERRUN = 64, CQ_TAIL_BYTES = 128, CQ_ARMED_FOR_SOLICITED = 1, CQ_ARMED_FOR_ANY = 2 };
