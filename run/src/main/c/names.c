/* Converts codes to their names, and rates to numbers. */
#include <rdma/rdma_cma.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define NAME_IN(names, code) ((size_t)(code) < COUNT(names) && (names)[code] ? (names)[code] : "unknown")

const char *ibv_wc_status_str(enum ibv_wc_status status) {
    static const char *const names[] = {
        [IBV_WC_SUCCESS] = "success",
        [IBV_WC_LOC_LEN_ERR] = "local length error",
        [IBV_WC_LOC_QP_OP_ERR] = "local QP operation error",
        [IBV_WC_LOC_PROT_ERR] = "local protection error",
        [IBV_WC_WR_FLUSH_ERR] = "work request flushed",
        [IBV_WC_BAD_RESP_ERR] = "bad response error",
        [IBV_WC_LOC_ACCESS_ERR] = "local access error",
        [IBV_WC_REM_INV_REQ_ERR] = "remote invalid request error",
        [IBV_WC_REM_ACCESS_ERR] = "remote access error",
        [IBV_WC_REM_OP_ERR] = "remote operation error",
        [IBV_WC_RETRY_EXC_ERR] = "transport retry counter exceeded",
        [IBV_WC_RNR_RETRY_EXC_ERR] = "RNR retry counter exceeded",
        [IBV_WC_FATAL_ERR] = "fatal error",
        [IBV_WC_GENERAL_ERR] = "general error",
    };
    return NAME_IN(names, status);
}

const char *ibv_event_type_str(enum ibv_event_type event) {
    static const char *const names[] = {
        [IBV_EVENT_CQ_ERR] = "CQ overrun",
        [IBV_EVENT_QP_FATAL] = "QP failed",
        [IBV_EVENT_QP_REQ_ERR] = "QP got an invalid request",
        [IBV_EVENT_QP_ACCESS_ERR] = "QP refused an access",
        [IBV_EVENT_DEVICE_FATAL] = "device failed",
        [IBV_EVENT_SRQ_LIMIT_REACHED] = "SRQ limit reached",
        [IBV_EVENT_QP_LAST_WQE_REACHED] = "last WQE reached",
    };
    return NAME_IN(names, event);
}

const char *ibv_port_state_str(enum ibv_port_state state) {
    static const char *const names[] = {
        [IBV_PORT_DOWN] = "down", [IBV_PORT_INIT] = "init", [IBV_PORT_ARMED] = "armed", [IBV_PORT_ACTIVE] = "active"};
    return NAME_IN(names, state);
}

const char *ibv_node_type_str(enum ibv_node_type type) {
    return type == IBV_NODE_CA ? "InfiniBand channel adapter" : "unknown";
}

#define CM_EVENT(name) [RDMA_CM_EVENT_##name] = "RDMA_CM_EVENT_" #name

const char *rdma_event_str(enum rdma_cm_event_type event) {
    static const char *const names[] = {
        CM_EVENT(ADDR_RESOLVED),   CM_EVENT(ADDR_ERROR),       CM_EVENT(ROUTE_RESOLVED), CM_EVENT(ROUTE_ERROR),
        CM_EVENT(CONNECT_REQUEST), CM_EVENT(CONNECT_RESPONSE), CM_EVENT(CONNECT_ERROR),  CM_EVENT(UNREACHABLE),
        CM_EVENT(REJECTED),        CM_EVENT(ESTABLISHED),      CM_EVENT(DISCONNECTED),   CM_EVENT(DEVICE_REMOVAL),
        CM_EVENT(MULTICAST_JOIN),  CM_EVENT(MULTICAST_ERROR),  CM_EVENT(ADDR_CHANGE),    CM_EVENT(TIMEWAIT_EXIT),
    };
    return NAME_IN(names, event);
}

/* The signalling rates, by ibv_rate. */
static const int RATES_MBPS[] = {0,      0,      2500,  10000,  30000,  5000,   20000,  40000,  60000,
                                 80000,  120000, 14062, 56250,  112500, 168750, 25781,  103125, 206250,
                                 309375, 28125,  53125, 425000, 637500, 850000, 1275000};

enum { BASE_RATE_MBPS = 2500 };

int ibv_rate_to_mbps(enum ibv_rate rate) {
    return (size_t)rate < COUNT(RATES_MBPS) && RATES_MBPS[rate] ? RATES_MBPS[rate] : -1;
}

enum ibv_rate mbps_to_ibv_rate(int mbps) {
    for (size_t rate = 0; rate < COUNT(RATES_MBPS); rate++) {
        if (RATES_MBPS[rate] == mbps) {
            return rate;
        }
    }
    return IBV_RATE_MAX;
}

int ibv_rate_to_mult(enum ibv_rate rate) {
    return rate <= IBV_RATE_120_GBPS && ibv_rate_to_mbps(rate) > 0 ? ibv_rate_to_mbps(rate) / BASE_RATE_MBPS : -1;
}

enum ibv_rate mult_to_ibv_rate(int multiple) {
    return multiple > 0 && multiple <= 48 ? mbps_to_ibv_rate(multiple * BASE_RATE_MBPS) : IBV_RATE_MAX;
}
