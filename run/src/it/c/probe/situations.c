#include <arpa/inet.h>

#include "probe.h"

enum { WINDOW_OFFSET = 4096, WINDOW_BYTES = 2048 };

static const int WINDOW_ACCESS = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ;

static void send_bytes(struct end *end, uint32_t length) {
    ibv_wr_send(start(end));
    finish(end, length);
}

static void send_long(struct end *end) {
    send_bytes(end, 2500);
}

static void send_too_long(struct end *end) {
    send_bytes(end, 3001);
}

static void send_with_immediate(struct end *end) {
    ibv_wr_send_imm(start(end), htonl(0x1020304));
    finish(end, 5);
}

static void write_with_immediate(struct end *end) {
    ibv_wr_rdma_write_imm(start(end), end->peer.key, end->peer.address + 8, htonl(9));
    finish(end, 2500);
}

static void write_at(struct end *end, uint64_t offset, uint32_t length) {
    ibv_wr_rdma_write(start(end), end->peer.key, end->peer.address + offset);
    finish(end, length);
}

static void write_and_read(struct end *end) {
    write_at(end, 8, 1500);
    ibv_wr_rdma_read(start(end), end->peer.key, end->peer.address);
    finish(end, WINDOW_BYTES);
}

static void write_once(struct end *end) {
    write_at(end, 0, 16);
}

static void write_past_window(struct end *end) {
    write_at(end, WINDOW_BYTES - 8, 16);
}

static void fetch_and_add(struct end *end) {
    ibv_wr_atomic_fetch_add(start(end), end->peer.key, end->peer.address + 16, 0x0102030405);
    finish(end, 8);
}

static void send_datagram(struct end *end) {
    struct ibv_ah *ah = ibv_create_ah(
        end->pd, &(struct ibv_ah_attr){.grh = {.dgid = end->peer.gid, .sgid_index = GID_INDEX, .hop_limit = 64},
                                       .is_global = 1,
                                       .port_num = 1});
    ibv_wr_send_imm(start(end), htonl(7));
    ibv_wr_set_ud_addr(end->sends, ah, end->peer.qpn, QKEY);
    finish(end, 100);
    MUST(ibv_destroy_ah(ah) == 0);
}

static void write_word_at(struct end *end, uint64_t offset) {
    ibv_wr_atomic_write(start(end), end->peer.key, end->peer.address + offset, "8 bytes!");
    finish(end, 0);
}

static void atomic_write(struct end *end) {
    write_word_at(end, 24);
    write_and_read(end);
    write_word_at(end, 4000);
}

static void atomic_write_misaligned(struct end *end) {
    write_word_at(end, 20);
}

static void flush(struct end *end, uint64_t offset, size_t length, int placement, int selectivity) {
    ibv_wr_flush(start(end), end->peer.key, end->peer.address + offset, length, placement, selectivity);
    finish(end, 0);
}

static void flush_range_and_region(struct end *end) {
    write_at(end, 0, 2500);
    flush(end, 0, 2500, IBV_FLUSH_GLOBAL, IBV_FLUSH_RANGE);
    flush(end, 0, 1, IBV_FLUSH_GLOBAL, IBV_FLUSH_MR);
    write_at(end, 3000, 8);
}

static void flush_past_region(struct end *end) {
    flush(end, 8, MEMORY_BYTES, IBV_FLUSH_GLOBAL, IBV_FLUSH_RANGE);
}

static void flush_to_persistence(struct end *end) {
    flush(end, 0, 8, IBV_FLUSH_PERSISTENT, IBV_FLUSH_RANGE);
}

static struct ibv_mw_bind_info window_on(struct end *end, unsigned access) {
    return (struct ibv_mw_bind_info){end->mr, (uintptr_t)end->memory + WINDOW_OFFSET, WINDOW_BYTES, access};
}

static void bind_type_1(struct end *end, struct ibv_mw_bind_info info) {
    MUST(end->mw = end->mw ? end->mw : ibv_alloc_mw(end->pd, IBV_MW_TYPE_1));
    MUST(ibv_bind_mw(end->qp, end->mw, &(struct ibv_mw_bind){50, IBV_SEND_SIGNALED, info}) == 0);
    show_completion(end);
}

static void bind_type_2(struct end *end, struct ibv_mw_bind_info info) {
    MUST(end->mw = end->mw ? end->mw : ibv_alloc_mw(end->pd, IBV_MW_TYPE_2));
    end->own.key = ibv_inc_rkey(end->mw->rkey);
    end->own.address = info.addr;
    ibv_wr_bind_mw(start(end), end->mw, end->own.key, &info);
    finish(end, 0);
    end->mw->rkey = end->own.key;
}

static void invalidate(struct end *end, uint32_t key) {
    ibv_wr_local_inv(start(end), key);
    finish(end, 0);
}

static void offer_type_1(struct end *end) {
    bind_type_1(end, window_on(end, WINDOW_ACCESS));
    end->own.key = end->mw->rkey;
    end->own.address += WINDOW_OFFSET;
}

static void offer_old_key_of_type_1(struct end *end) {
    offer_type_1(end);
    bind_type_1(end, window_on(end, WINDOW_ACCESS));
}

static void offer_type_2(struct end *end) {
    bind_type_2(end, window_on(end, WINDOW_ACCESS));
}

static void offer_read_only(struct end *end) {
    bind_type_2(end, window_on(end, IBV_ACCESS_REMOTE_READ));
}

static void offer_invalidated(struct end *end) {
    offer_type_2(end);
    invalidate(end, end->own.key);
}

static void offer_bound_again(struct end *end) {
    offer_invalidated(end);
    offer_type_2(end);
}

static void send_and_invalidate(struct end *end) {
    ibv_wr_send_inv(start(end), end->peer.key);
    finish(end, 1500);
}

static void write_around_invalidate(struct end *end) {
    write_once(end);
    send_and_invalidate(end);
    write_once(end);
}

static void bind_twice(struct end *end) {
    offer_type_2(end);
    offer_type_2(end);
}

static void bind_past_region(struct end *end) {
    struct ibv_mw_bind_info info = window_on(end, WINDOW_ACCESS);
    info.length = MEMORY_BYTES;
    bind_type_2(end, info);
}

static void invalidate_type_1(struct end *end) {
    offer_type_1(end);
    invalidate(end, end->mw->rkey);
}

static void deregister_under_window(struct end *end) {
    offer_type_2(end);
    say("dereg_mr fails: %d", ibv_dereg_mr(end->mr) != 0);
}

static void change_state(struct end *end, enum ibv_qp_state state) {
    struct ibv_qp_attr attr = {.qp_state = state};
    int error = ibv_modify_qp(end->qp, &attr, IBV_QP_STATE);
    MUST(ibv_query_qp(end->qp, &attr, IBV_QP_STATE, &(struct ibv_qp_init_attr){0}) == 0);
    say("modify_qp %d, state %d", error, attr.qp_state);
}

static void drain_and_resume(struct end *end) {
    write_once(end);
    change_state(end, IBV_QPS_SQD);
    for (struct ibv_qp_attr attr = {.sq_draining = true}; attr.sq_draining;) {
        MUST(ibv_query_qp(end->qp, &attr, IBV_QP_EN_SQD_ASYNC_NOTIFY, &(struct ibv_qp_init_attr){0}) == 0);
    }
    change_state(end, IBV_QPS_RTS);
    send_long(end);
}

static void resize_queues(struct end *end) {
    say("resize_cq %d", ibv_resize_cq(end->cq, 100));
    say("holds 100: %d, to 0: %d", end->cq->cqe >= 100, ibv_resize_cq(end->cq, 0));
    send_long(end);
    struct ibv_srq *srq = ibv_create_srq(end->pd, &(struct ibv_srq_init_attr){.attr = {4, 1, 0}});
    struct ibv_srq_attr attr = {.max_wr = 63, .srq_limit = 40};
    say("modify_srq %d", ibv_modify_srq(srq, &attr, IBV_SRQ_MAX_WR));
    say("its limit %d", ibv_modify_srq(srq, &attr, IBV_SRQ_LIMIT));
    MUST(ibv_query_srq(srq, &attr) == 0);
    say("max_wr %u, srq_limit %u", attr.max_wr, attr.srq_limit);
    say("below its limit: %d", ibv_modify_srq(srq, &(struct ibv_srq_attr){.max_wr = 7}, IBV_SRQ_MAX_WR));
    MUST(ibv_destroy_srq(srq) == 0);
}

static void query_attributes(struct end *end) {
    struct ibv_qp_attr qp;
    struct ibv_qp_init_attr init;
    struct ibv_port_attr port;
    MUST(ibv_query_qp(end->qp, &qp, 2 * IBV_QP_DEST_QPN - 1, &init) == 0 &&
         ibv_query_port(end->context, 1, &port) == 0);
    say("state %d, MTU %d, access %#x, port %d, to the peer %d", qp.qp_state, qp.path_mtu, qp.qp_access_flags,
        qp.port_num, qp.dest_qp_num == end->peer.qpn);
    say("timeout %d, retries %d and %d, RNR timer %d, reads %d and %d", qp.timeout, qp.retry_cnt, qp.rnr_retry,
        qp.min_rnr_timer, qp.max_rd_atomic, qp.max_dest_rd_atomic);
    say("global %d, GID %d, hops %d", qp.ah_attr.is_global, qp.ah_attr.grh.sgid_index, qp.ah_attr.grh.hop_limit);
    say("has inline space: %d", init.cap.max_inline_data >= 16);
    say("port state %d and %d, MTU %d of %d, link layer %d, LID %d, P_Keys %d", port.state, port.phys_state,
        port.active_mtu, port.max_mtu, port.link_layer, port.lid, port.pkey_tbl_len);
}

static void join_group(struct end *end) {
    union ibv_gid group = {.raw = {[10] = 0xff, 0xff, 239, 1, 2, 3}};
    say("attach %d", ibv_attach_mcast(end->qp, &group, 0));
    say("again %d", ibv_attach_mcast(end->qp, &group, 0));
    say("a unicast address %d", ibv_attach_mcast(end->qp, &end->peer.gid, 0));
    say("destroy_qp %d", ibv_destroy_qp(end->qp));
    say("detach %d", ibv_detach_mcast(end->qp, &group, 0));
    say("again %d", ibv_detach_mcast(end->qp, &group, 0));
    send_datagram(end);
}

const struct situation SITUATIONS[] = {
    {"attributes", NULL, query_attributes, false},
    {"SEND", NULL, send_long, false},
    {"SEND with immediate", NULL, send_with_immediate, false},
    {"SEND too long", NULL, send_too_long, false},
    {"WRITE with immediate", NULL, write_with_immediate, false},
    {"WRITE and READ", NULL, write_and_read, false},
    {"fetch and add", NULL, fetch_and_add, false},
    {"datagram", NULL, send_datagram, true},
    {"multicast", NULL, join_group, true},
    {"ATOMIC WRITE", NULL, atomic_write, false},
    {"ATOMIC WRITE misaligned", NULL, atomic_write_misaligned, false},
    {"FLUSH", NULL, flush_range_and_region, false},
    {"FLUSH past the region", NULL, flush_past_region, false},
    {"FLUSH to persistence", NULL, flush_to_persistence, false},
    {"type 1", offer_type_1, write_and_read, false},
    {"type 1, old key", offer_old_key_of_type_1, write_once, false},
    {"type 1, invalidated", NULL, invalidate_type_1, false},
    {"type 1, SEND with invalidate", offer_type_1, send_and_invalidate, false},
    {"type 2", offer_type_2, write_and_read, false},
    {"type 2, past the window", offer_type_2, write_past_window, false},
    {"type 2, read only", offer_read_only, write_once, false},
    {"type 2, invalidated", offer_invalidated, write_once, false},
    {"type 2, bound again", offer_bound_again, write_and_read, false},
    {"type 2, SEND with invalidate", offer_type_2, write_around_invalidate, false},
    {"type 2, bound twice", NULL, bind_twice, false},
    {"type 2, past the region", NULL, bind_past_region, false},
    {"region under a window", NULL, deregister_under_window, false},
    {"region, SEND with invalidate", NULL, send_and_invalidate, false},
    {"SQD", NULL, drain_and_resume, false},
    {"resizing", NULL, resize_queues, false},
    {0},
};
