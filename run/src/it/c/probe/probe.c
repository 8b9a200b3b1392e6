#include "probe.h"

#include <arpa/inet.h>
#include <stdarg.h>
#include <unistd.h>

static const int ALL_ACCESS = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ |
                              IBV_ACCESS_REMOTE_ATOMIC | IBV_ACCESS_FLUSH_GLOBAL;
enum { RECEIVE_BYTES = 3000 };

static const char *current;
static int peer_socket;

void say(const char *format, ...) {
    va_list values;
    va_start(values, format);
    printf("%s: ", current);
    vprintf(format, values);
    puts("");
    va_end(values);
}

void show_completion(struct end *end) {
    struct ibv_wc wc;
    int found;
    while (!(found = ibv_poll_cq(end->cq, 1, &wc))) {
        usleep(200);
    }
    MUST(found == 1 && wc.qp_num == end->qp->qp_num);
    if (wc.status) { /* Its other fields mean nothing then. */
        say("request %lu: %s", wc.wr_id, ibv_wc_status_str(wc.status));
        return;
    }
    say("request %lu: opcode %d", wc.wr_id, wc.opcode);
    if (wc.opcode & IBV_WC_RECV || wc.opcode == IBV_WC_RDMA_READ || wc.opcode == IBV_WC_FETCH_ADD) {
        say("byte_len %u", wc.byte_len);
    }
    if (wc.opcode & IBV_WC_RECV && wc.wc_flags & IBV_WC_WITH_IMM) {
        say("immediate %#x", ntohl(wc.imm_data));
    }
    if (wc.opcode & IBV_WC_RECV && wc.wc_flags & IBV_WC_WITH_INV) {
        say("invalidated the key that was offered: %d", wc.invalidated_rkey == end->own.key);
    }
    if (wc.opcode & IBV_WC_RECV && end->qp->qp_type == IBV_QPT_UD) {
        say("flags %#x, from the peer %d, pkey_index %d, slid %d, path bits %d", wc.wc_flags,
            wc.src_qp == end->peer.qpn, wc.pkey_index, wc.slid, wc.dlid_path_bits);
        say("IP version %d", end->memory[20] >> 4);
        say("sl %d", wc.sl);
        memset(end->memory, 0, sizeof(struct ibv_grh));
    }
}

struct ibv_qp_ex *start(struct end *end) {
    ibv_wr_start(end->sends);
    end->sends->wr_id++;
    end->sends->wr_flags = IBV_SEND_SIGNALED;
    return end->sends;
}

void finish(struct end *end, uint32_t length) {
    if (length) {
        ibv_wr_set_sge(end->sends, end->mr->lkey, (uintptr_t)end->memory, length);
    }
    MUST(ibv_wr_complete(end->sends) == 0);
    show_completion(end);
}

static void trade_cards(struct end *end) {
    MUST(write(peer_socket, &end->own, sizeof end->own) == sizeof end->own);
    MUST(recv(peer_socket, &end->peer, sizeof end->peer, MSG_WAITALL) == sizeof end->peer);
}

static struct end open_end(struct ibv_context *context, bool uses_datagrams, uint8_t seed) {
    struct end end = {.context = context, .pd = ibv_alloc_pd(context), .memory = aligned_alloc(4096, MEMORY_BYTES)};
    for (int i = 0; i < MEMORY_BYTES; i++) {
        end.memory[i] = seed + 7 * i + i / 256;
    }
    MUST(end.cq = ibv_create_cq(context, 8, NULL, NULL, 0));
    MUST(end.mr = ibv_reg_mr(end.pd, end.memory, MEMORY_BYTES, ALL_ACCESS | IBV_ACCESS_MW_BIND));
    uint64_t datagram_operations = IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM;
    uint64_t operations = datagram_operations | IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM |
                          IBV_QP_EX_WITH_RDMA_READ | IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD | IBV_QP_EX_WITH_LOCAL_INV |
                          IBV_QP_EX_WITH_BIND_MW | IBV_QP_EX_WITH_SEND_WITH_INV | IBV_QP_EX_WITH_FLUSH |
                          IBV_QP_EX_WITH_ATOMIC_WRITE;
    struct ibv_qp_init_attr_ex init = {.send_cq = end.cq,
                                       .recv_cq = end.cq,
                                       .cap = {4, 4, 1, 1, 0},
                                       .qp_type = uses_datagrams ? IBV_QPT_UD : IBV_QPT_RC,
                                       .comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
                                       .pd = end.pd,
                                       .send_ops_flags = uses_datagrams ? datagram_operations : operations};
    MUST(end.qp = ibv_create_qp_ex(context, &init));
    end.sends = ibv_qp_to_qp_ex(end.qp);
    end.own = (struct card){.qpn = end.qp->qp_num, .key = end.mr->rkey, .address = (uintptr_t)end.memory};
    MUST(ibv_query_gid(context, 1, GID_INDEX, &end.own.gid) == 0);
    return end;
}

static void bring_up(struct end *end) {
    struct ibv_qp_attr attr = {.qp_state = IBV_QPS_INIT,
                               .port_num = 1,
                               .qkey = QKEY,
                               .qp_access_flags = ALL_ACCESS,
                               .path_mtu = IBV_MTU_1024,
                               .dest_qp_num = end->peer.qpn,
                               .ah_attr = {.grh = {.dgid = end->peer.gid, .sgid_index = GID_INDEX, .hop_limit = 64},
                                           .is_global = 1,
                                           .port_num = 1},
                               .max_rd_atomic = 4,
                               .max_dest_rd_atomic = 4,
                               .min_rnr_timer = 12,
                               .timeout = 18,
                               .retry_cnt = 6,
                               .rnr_retry = 7};
    int masks[][3] = {{IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
                       IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
                           IBV_QP_MIN_RNR_TIMER,
                       IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC},
                      {IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY, 0, IBV_QP_SQ_PSN}};
    for (int step = 0; step < 3; step++, attr.qp_state++) {
        MUST(ibv_modify_qp(end->qp, &attr, IBV_QP_STATE | masks[end->qp->qp_type == IBV_QPT_UD][step]) == 0);
    }
}

static void show_memory(struct end *end) {
    uint32_t sum = 0;
    for (int i = 0; i < MEMORY_BYTES; i++) {
        sum = sum * 31 + end->memory[i];
    }
    say("memory %08x", sum);
}

static void respond(struct end *end, const struct situation *situation) {
    struct ibv_sge room = {(uintptr_t)end->memory, RECEIVE_BYTES, end->mr->lkey};
    struct ibv_recv_wr *bad, receive = {.wr_id = 100, .sg_list = &room, .num_sge = 1};
    if (situation->prepare) {
        situation->prepare(end);
    }
    MUST(ibv_post_recv(end->qp, &receive, &bad) == 0);
    trade_cards(end);
    trade_cards(end);
    if (!situation->uses_datagrams) { /* This flushes the receive, unless a message has taken it. */
        MUST(ibv_modify_qp(end->qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_ERR}, IBV_QP_STATE) == 0);
    }
    show_completion(end);
}

static void try_situation(struct ibv_context *context, const struct situation *situation, bool is_requester) {
    current = situation->name;
    struct end end = open_end(context, situation->uses_datagrams, is_requester);
    trade_cards(&end);
    bring_up(&end);
    if (is_requester) {
        trade_cards(&end);
        situation->request(&end);
        trade_cards(&end);
    } else {
        respond(&end, situation);
    }
    show_memory(&end);
    MUST(!(end.mw && ibv_dealloc_mw(end.mw)) && !ibv_destroy_qp(end.qp) && !ibv_dereg_mr(end.mr) &&
         !ibv_destroy_cq(end.cq) && !ibv_dealloc_pd(end.pd));
    free(end.memory);
}

static int meet_peer(int port, const char *responder) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
    int own = socket(AF_INET, SOCK_STREAM, 0);
    if (responder) {
        MUST(inet_aton(responder, &address.sin_addr) && !connect(own, (struct sockaddr *)&address, sizeof address));
        return own;
    }
    MUST(!bind(own, (struct sockaddr *)&address, sizeof address) && !listen(own, 1));
    puts("listening");
    return accept(own, NULL, NULL);
}

int main(int count, char **words) {
    enum { LONGEST_RUN_S = 100 };
    MUST(count == 3 || count == 4);
    alarm(LONGEST_RUN_S);
    setlinebuf(stdout);
    struct ibv_device **device = ibv_get_device_list(NULL);
    while (device && *device && strcmp(ibv_get_device_name(*device), words[1])) {
        device++;
    }
    struct ibv_context *context = device && *device ? ibv_open_device(*device) : NULL;
    MUST(context);
    peer_socket = meet_peer(atoi(words[2]), words[3]);
    for (const struct situation *each = SITUATIONS; each->name; each++) {
        if (!getenv("PROBE_WITHOUT_FLUSH") || !strstr(each->name, "FLUSH")) {
            try_situation(context, each, count == 4);
        }
    }
    return 0;
}
