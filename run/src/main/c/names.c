/* Converts codes to their names, and rates to numbers. The words are those of Linux, because scripts match them. */
#include <rdma/rdma_cma.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define NAME_IN(names, code, otherwise) ((size_t)(code) < COUNT(names) ? (names)[code] : (otherwise))

const char *ibv_wc_status_str(enum ibv_wc_status code) {
    static const char *const names[] = {
        "success",
        "local length error",
        "local QP operation error",
        "local EE context operation error",
        "local protection error",
        "Work Request Flushed Error",
        "memory management operation error",
        "bad response error",
        "local access error",
        "remote invalid request error",
        "remote access error",
        "remote operation error",
        "transport retry counter exceeded",
        "RNR retry counter exceeded",
        "local RDD violation error",
        "remote invalid RD request",
        "aborted error",
        "invalid EE context number",
        "invalid EE context state",
        "fatal error",
        "response timeout error",
        "general error",
        "TM error",
        "TM software rendezvous",
    };
    return NAME_IN(names, code, "unknown");
}

const char *ibv_event_type_str(enum ibv_event_type code) {
    static const char *const names[] = {
        "CQ error",
        "local work queue catastrophic error",
        "invalid request local work queue error",
        "local access violation work queue error",
        "communication established",
        "send queue drained",
        "path migrated",
        "path migration request error",
        "local catastrophic error",
        "port active",
        "port error",
        "LID change",
        "P_Key change",
        "SM change",
        "SRQ catastrophic error",
        "SRQ limit reached",
        "last WQE reached",
        "client reregistration",
        "GID table change",
        "WQ fatal",
        "Device link speed change",
    };
    return NAME_IN(names, code, "unknown");
}

const char *ibv_port_state_str(enum ibv_port_state code) {
    static const char *const names[] = {
        "no state change (NOP)", "down", "init", "armed", "active", "active defer",
    };
    return NAME_IN(names, code, "unknown");
}

const char *ibv_node_type_str(enum ibv_node_type code) {
    static const char *const names[] = {
        "unknown",           "InfiniBand channel adapter",
        "InfiniBand switch", "InfiniBand router",
        "iWARP NIC",         "usNIC",
        "usNIC UDP",         "unspecified",
    };
    return NAME_IN(names, code, "unknown");
}

#define CM_EVENT(name) [RDMA_CM_EVENT_##name] = "RDMA_CM_EVENT_" #name

const char *rdma_event_str(enum rdma_cm_event_type event) {
    static const char *const names[] = {
        CM_EVENT(ADDR_RESOLVED),   CM_EVENT(ADDR_ERROR),       CM_EVENT(ROUTE_RESOLVED), CM_EVENT(ROUTE_ERROR),
        CM_EVENT(CONNECT_REQUEST), CM_EVENT(CONNECT_RESPONSE), CM_EVENT(CONNECT_ERROR),  CM_EVENT(UNREACHABLE),
        CM_EVENT(REJECTED),        CM_EVENT(ESTABLISHED),      CM_EVENT(DISCONNECTED),   CM_EVENT(DEVICE_REMOVAL),
        CM_EVENT(MULTICAST_JOIN),  CM_EVENT(MULTICAST_ERROR),  CM_EVENT(ADDR_CHANGE),    CM_EVENT(TIMEWAIT_EXIT),
    };
    return NAME_IN(names, event, "UNKNOWN EVENT");
}

/* The signalling rates, by ibv_rate. */
static const int RATES_MBPS[] = {0,      0,      2500,  10000,  30000,  5000,   20000,  40000,  60000,
                                 80000,  120000, 14062, 56250,  112500, 168750, 25781,  103125, 206250,
                                 309375, 28125,  53125, 425000, 637500, 850000, 1275000};

/* The same as multiples of 2.5 Gb/s, for the rates that have such a number. */
static const int MULTIPLES[] = {0, 0, 1, 4, 12, 2, 8, 16, 24, 32, 48, [19] = 11, 20, 160, 240, 320, 480};

static int number_of(const int *numbers, size_t count, enum ibv_rate rate) {
    return (size_t)rate < count && numbers[rate] ? numbers[rate] : -1;
}

static enum ibv_rate rate_with(const int *numbers, size_t count, int number) {
    for (size_t rate = 0; rate < count; rate++) {
        if (numbers[rate] == number) {
            return rate;
        }
    }
    return IBV_RATE_MAX;
}

int ibv_rate_to_mbps(enum ibv_rate rate) {
    return number_of(RATES_MBPS, COUNT(RATES_MBPS), rate);
}

enum ibv_rate mbps_to_ibv_rate(int mbps) {
    return rate_with(RATES_MBPS, COUNT(RATES_MBPS), mbps);
}

int ibv_rate_to_mult(enum ibv_rate rate) {
    return number_of(MULTIPLES, COUNT(MULTIPLES), rate);
}

enum ibv_rate mult_to_ibv_rate(int multiple) {
    return rate_with(MULTIPLES, COUNT(MULTIPLES), multiple);
}
