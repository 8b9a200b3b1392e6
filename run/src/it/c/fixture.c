#include "fixture.h"

#include <sys/un.h>

void fail(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: not %s (errno: %s)\n", file, line, condition, strerror(errno));
    exit(1);
}

struct ibv_qp *new_qp(struct end *end, struct ibv_srq *srq) {
    struct ibv_qp_init_attr attr = {.send_cq = end->cq,
                                    .recv_cq = end->cq,
                                    .srq = srq,
                                    .cap = {DEPTH, DEPTH, 3, 3, 64},
                                    .qp_type = IBV_QPT_RC,
                                    .sq_sig_all = 1};
    struct ibv_qp *qp = ibv_create_qp(end->pd, &attr);
    CHECK(qp);
    return qp;
}

struct end open_end(void) {
    struct end end;
    struct ibv_device **devices = ibv_get_device_list(NULL);
    CHECK(devices && !strcmp(ibv_get_device_name(devices[0]), "jroce0") && !devices[1]);
    CHECK(end.context = ibv_open_device(devices[0]));
    ibv_free_device_list(devices);
    CHECK(end.pd = ibv_alloc_pd(end.context));
    CHECK(end.channel = ibv_create_comp_channel(end.context));
    CHECK(end.cq = ibv_create_cq(end.context, 2 * DEPTH, NULL, end.channel, 0));
    end.memory = mmap(NULL, MEMORY_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(end.mr = ibv_reg_mr(end.pd, end.memory, MEMORY_BYTES, ALL_ACCESS));
    end.qp = new_qp(&end, NULL);
    return end;
}

struct card card_of(struct end *end) {
    return (struct card){end->qp->qp_num, end->mr->rkey, (uintptr_t)end->memory};
}

void connect_to(struct ibv_qp *qp, uint32_t peer_qpn) {
    union ibv_gid own;
    CHECK(!ibv_query_gid(qp->context, 1, 0, &own));
    connect_at(qp, own, peer_qpn);
}

void connect_at(struct ibv_qp *qp, union ibv_gid host, uint32_t peer_qpn) {
    struct ibv_qp_attr attr = {.qp_state = IBV_QPS_INIT,
                               .port_num = 1,
                               .qp_access_flags = ALL_ACCESS,
                               .path_mtu = IBV_MTU_1024,
                               .dest_qp_num = peer_qpn,
                               .ah_attr = {.grh.dgid = host, .is_global = 1, .port_num = 1},
                               .max_dest_rd_atomic = 4,
                               .max_rd_atomic = 4,
                               .min_rnr_timer = 12,
                               .timeout = 15,
                               .retry_cnt = 7,
                               .rnr_retry = 7};
    CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
    attr.qp_state = IBV_QPS_RTR;
    CHECK(!ibv_modify_qp(qp, &attr,
                         IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                             IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
    attr.qp_state = IBV_QPS_RTS;
    CHECK(!ibv_modify_qp(qp, &attr,
                         IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                             IBV_QP_MAX_QP_RD_ATOMIC));
}

void open_pair(struct end *a, struct end *b) {
    *a = open_end();
    *b = open_end();
    connect_to(a->qp, b->qp->qp_num);
    connect_to(b->qp, a->qp->qp_num);
}

pid_t checked_fork(void) {
    pid_t child = fork();
    CHECK(child >= 0);
    return child;
}

pid_t start_peer(struct end *ours, struct card *theirs, void (*body)(struct end *, struct card)) {
    int ends[2];
    CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    struct card our_card = card_of(ours);
    pid_t child = checked_fork();
    if (child == 0) {
        struct end end = open_end();
        connect_to(end.qp, our_card.qpn);
        *theirs = card_of(&end);
        CHECK(write(ends[1], theirs, sizeof *theirs) == sizeof *theirs);
        CHECK(read(ends[1], &(char){0}, 1) == 1);
        body(&end, our_card);
        _exit(0);
    }
    close(ends[1]);
    CHECK(read(ends[0], theirs, sizeof *theirs) == sizeof *theirs);
    connect_to(ours->qp, theirs->qpn);
    CHECK(write(ends[0], "", 1) == 1);
    close(ends[0]);
    return child;
}

int status_of(pid_t child) {
    int status;
    CHECK(waitpid(child, &status, WUNTRACED) == child);
    return status;
}

struct ibv_sge part(struct end *end, size_t offset, uint32_t length) {
    return (struct ibv_sge){(uintptr_t)end->memory + offset, length, end->mr->lkey};
}

int post(struct end *end, enum ibv_wr_opcode opcode, struct ibv_sge entry, struct card target, unsigned flags) {
    struct ibv_send_wr *bad, request = {.sg_list = &entry,
                                        .num_sge = 1,
                                        .opcode = opcode,
                                        .send_flags = flags,
                                        .wr.rdma = {target.address, target.key}};
    return ibv_post_send(end->qp, &request, &bad);
}

int post_receive(struct end *end, struct ibv_sge entry) {
    struct ibv_recv_wr *bad, request = {.sg_list = &entry, .num_sge = 1};
    return ibv_post_recv(end->qp, &request, &bad);
}

struct ibv_wc next_completion(struct end *end) {
    struct ibv_wc completion;
    int count;
    while (!(count = ibv_poll_cq(end->cq, 1, &completion))) {
        usleep(50);
    }
    CHECK(count == 1);
    return completion;
}

enum ibv_wc_status perform(struct end *end, enum ibv_wr_opcode opcode, struct ibv_sge entry, struct card target) {
    CHECK(!post(end, opcode, entry, target, 0));
    return next_completion(end).status;
}

void fill(uint8_t *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        bytes[i] = 1 + random() % 255;
    }
}

bool is_readable(int fd, int timeout_ms) {
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout_ms) == 1;
}

struct sockaddr_in localhost(int port) {
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

struct rdma_cm_id *listen_on(struct rdma_event_channel *channel, int port) {
    struct rdma_cm_id *id;
    struct sockaddr_in address = localhost(port);
    CHECK(!rdma_create_id(channel, &id, NULL, RDMA_PS_TCP));
    if (rdma_bind_addr(id, (struct sockaddr *)&address)) {
        CHECK(errno == EADDRINUSE && !rdma_destroy_id(id));
        return NULL;
    }
    CHECK(!rdma_listen(id, 4));
    return id;
}

void give_qp(struct rdma_cm_id *id) {
    CHECK(!rdma_create_qp(id, NULL, &(struct ibv_qp_init_attr){.cap = {4, 4, 1, 1, 0}, .qp_type = IBV_QPT_RC}));
}

struct rdma_cm_id *resolve(struct rdma_event_channel *channel, int port) {
    struct rdma_cm_id *id;
    struct sockaddr_in address = localhost(port);
    CHECK(!rdma_create_id(channel, &id, NULL, RDMA_PS_TCP) &&
          !rdma_resolve_addr(id, NULL, (struct sockaddr *)&address, 1000));
    expect_event(channel, RDMA_CM_EVENT_ADDR_RESOLVED);
    CHECK(!rdma_resolve_route(id, 1000));
    expect_event(channel, RDMA_CM_EVENT_ROUTE_RESOLVED);
    give_qp(id);
    return id;
}

struct rdma_cm_event expect_event(struct rdma_event_channel *channel, enum rdma_cm_event_type type) {
    static char private_data[UINT8_MAX];
    struct rdma_cm_event *event;
    CHECK(is_readable(channel->fd, -1) && !rdma_get_cm_event(channel, &event));
    CHECK(event->event == type);
    struct rdma_cm_event copy = *event;
    if (copy.param.conn.private_data) {
        copy.param.conn.private_data =
            memcpy(private_data, copy.param.conn.private_data, copy.param.conn.private_data_len);
    }
    rdma_ack_cm_event(event);
    return copy;
}

int dial_service(void) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    strncpy(address.sun_path, getenv("JROCE_SOCKET"), sizeof address.sun_path - 1);
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    CHECK(!connect(fd, (struct sockaddr *)&address, sizeof address));
    return fd;
}

pid_t service_pid(void) {
    struct ucred service;
    int fd = dial_service();
    CHECK(!getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &service, &(socklen_t){sizeof service}) && service.pid > 1);
    close(fd);
    return service.pid;
}

int main(int count, char **words) {
    if (count == 3) { /* "--occupy ADDRESS": be a program that has memory where its forerunner had a region. */
        void *page = (void *)strtoul(words[2], NULL, 10);
        CHECK(mmap(page, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == page ||
              errno == EEXIST);
        return raise(SIGSTOP);
    }
    CHECK(count == 2);
    const struct test_case *lists[] = {VERBS_CASES, NEWER_CASES, ABUSE_CASES, WIRE_CASES};
    for (size_t list = 0; list < sizeof lists / sizeof *lists; list++) {
        for (const struct test_case *each = lists[list]; each->name; each++) {
            if (!strcmp(each->name, words[1])) {
                each->run();
                printf("%s holds\n", each->name);
                return 0;
            }
        }
    }
    fail("a known case", __FILE__, __LINE__);
}
