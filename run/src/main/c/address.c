/* Address handles. */
#include <arpa/inet.h>
#include <netinet/ip.h>
#include <stdlib.h>

#include "verbs.h"

struct address_attributes to_address_attributes(const struct ibv_ah_attr *attr) {
    return (struct address_attributes){.remote = attr->grh.dgid,
                                       .flow_label = attr->grh.flow_label,
                                       .gid_index = attr->grh.sgid_index,
                                       .hop_limit = attr->grh.hop_limit,
                                       .traffic_class = attr->grh.traffic_class,
                                       .service_level = attr->sl,
                                       .is_global = attr->is_global,
                                       .port = attr->port_num};
}

struct ibv_ah_attr to_ah_attr(const struct address_attributes *address) {
    return (struct ibv_ah_attr){.grh.dgid = address->remote,
                                .grh.flow_label = address->flow_label,
                                .grh.sgid_index = address->gid_index,
                                .grh.hop_limit = address->hop_limit,
                                .grh.traffic_class = address->traffic_class,
                                .sl = address->service_level,
                                .is_global = address->is_global,
                                .port_num = address->port};
}

struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr) {
    struct ah *ah = malloc(sizeof *ah);
    struct request request = REQUEST(create_ah, .pd = pd->handle, .address = to_address_attributes(attr));
    struct reply reply;
    int error = ah ? call_with_route(service_of(pd->context), &request, &request.create_ah.waited_ms, &reply) : ENOMEM;
    if (error) {
        free(ah);
        return fail_with(error);
    }
    ah->verbs = (struct ibv_ah){.context = pd->context, .pd = pd, .handle = reply.create_ah.handle};
    ah->number = reply.create_ah.number;
    return &ah->verbs;
}

int ibv_destroy_ah(struct ibv_ah *ah) {
    return destroy_and_free(ah->context, ah->handle, ah);
}

union ibv_gid gid_of_ipv4(in_addr_t address) {
    union ibv_gid gid = {.raw = {[10] = 0xff, 0xff}};
    memcpy(&gid.raw[12], &address, sizeof address);
    return gid;
}

/* Fills in the route back to the sender, and returns the address that the datagram was sent to. */
static union ibv_gid read_network_header(const struct ibv_grh *grh, struct ibv_global_route *back) {
    uint32_t first_word = ntohl(grh->version_tclass_flow);
    if (first_word >> 28 == 6) {
        back->dgid = grh->sgid;
        back->traffic_class = first_word >> 20;
        back->flow_label = first_word & IB_GRH_FLOWLABEL_MASK;
        return grh->dgid;
    }
    struct iphdr ipv4; /* An IPv4 header is in the last 20 bytes of the space for a GRH. */
    memcpy(&ipv4, (const char *)(grh + 1) - sizeof ipv4, sizeof ipv4);
    back->dgid = gid_of_ipv4(ipv4.saddr);
    back->traffic_class = ipv4.tos;
    return gid_of_ipv4(ipv4.daddr);
}

int ibv_init_ah_from_wc(struct ibv_context *context, uint8_t port, struct ibv_wc *completion, struct ibv_grh *grh,
                        struct ibv_ah_attr *attr) {
    if (!(completion->wc_flags & IBV_WC_GRH)) {
        return as_minus_one(EINVAL);
    }
    *attr = (struct ibv_ah_attr){.is_global = 1, .port_num = port, .grh.hop_limit = 0xff};
    union ibv_gid own = read_network_header(grh, &attr->grh), entry;
    attr->grh.traffic_class &= ~IPTOS_ECN_MASK; /* An ECN mark must not be copied into the reply. */
    for (int index = 0; !ibv_query_gid(context, port, index, &entry); index++) {
        if (!memcmp(&entry, &own, sizeof own)) {
            attr->grh.sgid_index = index;
            return 0;
        }
    }
    return -1;
}

struct ibv_ah *ibv_create_ah_from_wc(struct ibv_pd *pd, struct ibv_wc *completion, struct ibv_grh *grh, uint8_t port) {
    struct ibv_ah_attr attr;
    return ibv_init_ah_from_wc(pd->context, port, completion, grh, &attr) ? NULL : ibv_create_ah(pd, &attr);
}
