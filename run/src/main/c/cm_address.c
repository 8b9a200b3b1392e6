/* Converts socket addresses to and from the service's form, and resolves host names. */
#include <netdb.h>
#include <stdlib.h>

#include "cm.h"

int to_cm_address(const struct sockaddr *address, struct cm_address *result) {
    union ibv_gid gid = {0};
    in_port_t port = 0;
    sa_family_t family = address ? address->sa_family : AF_UNSPEC;
    if (family == AF_INET) {
        const struct sockaddr_in *ipv4 = (const struct sockaddr_in *)address;
        gid = gid_of_ipv4(ipv4->sin_addr.s_addr);
        port = ipv4->sin_port;
    } else if (family == AF_INET6) {
        const struct sockaddr_in6 *ipv6 = (const struct sockaddr_in6 *)address;
        memcpy(&gid, &ipv6->sin6_addr, sizeof gid);
        port = ipv6->sin6_port;
    } else if (family != AF_UNSPEC) {
        return EAFNOSUPPORT;
    }
    *result = (struct cm_address){.gid = gid, .port = ntohs(port)};
    return 0;
}

void from_cm_address(const struct cm_address *from, struct sockaddr_storage *address, union ibv_gid *gid) {
    struct sockaddr_in6 ipv6 = {.sin6_family = AF_INET6, .sin6_port = htons(from->port)};
    memcpy(&ipv6.sin6_addr, &from->gid, sizeof ipv6.sin6_addr);
    struct sockaddr_in ipv4 = {
        .sin_family = AF_INET, .sin_port = ipv6.sin6_port, .sin_addr.s_addr = ipv6.sin6_addr.s6_addr32[3]};
    *gid = from->gid;
    memset(address, 0, sizeof *address);
    if (IN6_IS_ADDR_V4MAPPED(&ipv6.sin6_addr)) {
        memcpy(address, &ipv4, sizeof ipv4);
    } else {
        memcpy(address, &ipv6, sizeof ipv6);
    }
}

/* sockaddr_in and sockaddr_in6 have the port at the same offset. */
__be16 rdma_get_src_port(struct rdma_cm_id *id) {
    return id->route.addr.src_sin.sin_port;
}

__be16 rdma_get_dst_port(struct rdma_cm_id *id) {
    return id->route.addr.dst_sin.sin_port;
}

/* Copies the address unless the target already has one. Returns false if memory runs out. */
static bool copy_if_unset(struct sockaddr **to, socklen_t *to_length, const struct sockaddr *from, socklen_t length) {
    if (*to || !from || !length) {
        return true;
    }
    *to = malloc(length);
    *to_length = length;
    return *to && memcpy(*to, from, length);
}

static int look_up(struct rdma_addrinfo *info, const char *node, const char *service) {
    bool is_passive = info->ai_flags & RAI_PASSIVE;
    struct addrinfo *found,
        hints = {
            .ai_flags = (is_passive ? AI_PASSIVE : 0) | (info->ai_flags & RAI_NUMERICHOST ? AI_NUMERICHOST : 0),
            .ai_family = info->ai_family,
            .ai_socktype = info->ai_qp_type == IBV_QPT_UD ? SOCK_DGRAM : SOCK_STREAM,
        };
    int failure = getaddrinfo(node, service, &hints, &found);
    if (failure) {
        return failure;
    }
    bool kept = copy_if_unset(is_passive ? &info->ai_src_addr : &info->ai_dst_addr,
                              is_passive ? &info->ai_src_len : &info->ai_dst_len, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return kept ? 0 : EAI_MEMORY;
}

int rdma_getaddrinfo(const char *node, const char *service, const struct rdma_addrinfo *given,
                     struct rdma_addrinfo **result) {
    struct rdma_addrinfo hints = given ? *given : (struct rdma_addrinfo){0};
    if (!node && !service && !hints.ai_src_len && !hints.ai_dst_len) {
        return as_minus_one(EINVAL);
    }
    struct rdma_addrinfo *info = calloc(1, sizeof *info);
    if (!info) {
        return -1;
    }
    bool is_for_datagrams = hints.ai_port_space == RDMA_PS_UDP || hints.ai_qp_type == IBV_QPT_UD;
    info->ai_flags = hints.ai_flags;
    info->ai_family = hints.ai_family;
    info->ai_qp_type = hints.ai_qp_type ? hints.ai_qp_type : is_for_datagrams ? IBV_QPT_UD : IBV_QPT_RC;
    info->ai_port_space = hints.ai_port_space ? hints.ai_port_space : is_for_datagrams ? RDMA_PS_UDP : RDMA_PS_TCP;
    int failure = node || service ? look_up(info, node, service) : 0;
    if (!failure && !(copy_if_unset(&info->ai_src_addr, &info->ai_src_len, hints.ai_src_addr, hints.ai_src_len) &&
                      copy_if_unset(&info->ai_dst_addr, &info->ai_dst_len, hints.ai_dst_addr, hints.ai_dst_len))) {
        failure = EAI_MEMORY;
    }
    if (failure) {
        rdma_freeaddrinfo(info);
        return failure;
    }
    struct sockaddr *either = info->ai_dst_addr ? info->ai_dst_addr : info->ai_src_addr;
    info->ai_family = either ? either->sa_family : info->ai_family;
    *result = info;
    return 0;
}

void rdma_freeaddrinfo(struct rdma_addrinfo *info) {
    if (info) {
        free(info->ai_src_addr);
        free(info->ai_dst_addr);
        free(info);
    }
}
