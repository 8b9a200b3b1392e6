#include "message.h"

static void *advance(struct message *message, size_t length) {
    void *at = &message->words[message->cursor];
    message->cursor += (length + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    return at;
}

void put_bytes(struct message *message, const void *bytes, size_t length) {
    memcpy(advance(message, length), bytes, length);
}

void next_bytes(struct message *message, void *bytes, size_t length) {
    memcpy(bytes, advance(message, length), length);
}

uint64_t next(struct message *message) {
    return message->words[message->cursor++];
}

void put_data(struct message *message, const void *bytes, uint8_t length) {
    PUT(message, bytes ? length : 0);
    if (bytes) {
        put_bytes(message, bytes, length);
    }
}

/* In the order of AddressAttributes. */
void put_ah_attr(struct message *message, const struct ibv_ah_attr *attr) {
    const struct ibv_global_route *grh = &attr->grh;
    put_bytes(message, &grh->dgid, sizeof grh->dgid);
    PUT(message, grh->flow_label, grh->sgid_index, grh->hop_limit, grh->traffic_class, attr->sl, attr->is_global,
        attr->port_num);
}

void next_ah_attr(struct message *message, struct ibv_ah_attr *attr) {
    *attr = (struct ibv_ah_attr){0};
    next_bytes(message, &attr->grh.dgid, sizeof attr->grh.dgid);
    attr->grh.flow_label = next(message);
    attr->grh.sgid_index = next(message);
    attr->grh.hop_limit = next(message);
    attr->grh.traffic_class = next(message);
    attr->sl = next(message);
    attr->is_global = next(message);
    attr->port_num = next(message);
}

/* In the order of QpAttribute. The word for the address vector means nothing, since that follows whole. */
// clang-format off
#define EACH_QP_ATTRIBUTE(DO) \
    DO(STATE, qp_state) \
    DO(CUR_STATE, cur_qp_state) \
    DO(ACCESS_FLAGS, qp_access_flags) \
    DO(PKEY_INDEX, pkey_index) \
    DO(PORT, port_num) \
    DO(QKEY, qkey) \
    DO(AV, ah_attr.dlid) \
    DO(PATH_MTU, path_mtu) \
    DO(TIMEOUT, timeout) \
    DO(RETRY_CNT, retry_cnt) \
    DO(RNR_RETRY, rnr_retry) \
    DO(RQ_PSN, rq_psn) \
    DO(MAX_QP_RD_ATOMIC, max_rd_atomic) \
    DO(MIN_RNR_TIMER, min_rnr_timer) \
    DO(SQ_PSN, sq_psn) \
    DO(MAX_DEST_RD_ATOMIC, max_dest_rd_atomic) \
    DO(PATH_MIG_STATE, path_mig_state) \
    DO(DEST_QPN, dest_qp_num)
// clang-format on

/* Programs leave the fields that the mask does not name uninitialised. */
#define PUT_FIELD(flag, field) PUT(message, (mask & IBV_QP_##flag) ? attr->field : 0);
#define NEXT_FIELD(flag, field) attr->field = next(message);

void put_qp_attr(struct message *message, const struct ibv_qp_attr *attr, int mask) {
    PUT(message, mask);
    EACH_QP_ATTRIBUTE(PUT_FIELD)
    if (mask & IBV_QP_AV) {
        put_ah_attr(message, &attr->ah_attr);
    }
}

int next_qp_attr(struct message *message, struct ibv_qp_attr *attr) {
    *attr = (struct ibv_qp_attr){0};
    int mask = next(message);
    EACH_QP_ATTRIBUTE(NEXT_FIELD)
    next_ah_attr(message, &attr->ah_attr);
    return mask;
}
