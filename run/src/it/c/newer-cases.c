/* The verbs that Soft-RoCE lacks, or that the probe cannot compare with it. */
#include <fcntl.h>
#include <time.h>

#include "fixture.h"

static struct ibv_xrcd *open_domain(struct end *end, int fd, int flags) {
    return ibv_open_xrcd(end->context,
                         &(struct ibv_xrcd_init_attr){IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, fd, flags});
}

static struct ibv_qp *open_target(struct end *end, struct ibv_xrcd *domain, uint32_t qpn) {
    return ibv_open_qp(end->context,
                       &(struct ibv_qp_open_attr){IBV_QP_OPEN_ATTR_NUM | IBV_QP_OPEN_ATTR_XRCD | IBV_QP_OPEN_ATTR_TYPE,
                                                  qpn, domain, NULL, IBV_QPT_XRC_RECV});
}

/* A child makes the target QP and dies. The QP lives on, because we have opened it too. */
static void processes_share_an_xrc_domain_and_its_qps(void) {
    struct end end = open_end();
    int file = memfd_create("domain", 0), ends[2];
    CHECK(!open_domain(&end, file, 0) && !socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    struct ibv_xrcd *domain = open_domain(&end, file, O_CREAT | O_EXCL);
    CHECK(domain && !open_domain(&end, file, O_CREAT | O_EXCL));
    CHECK(end.qp = ibv_create_qp(end.pd, &(struct ibv_qp_init_attr){
                                             .send_cq = end.cq, .cap = {1, 0, 1, 0, 0}, .qp_type = IBV_QPT_XRC_SEND}));
    uint32_t qpn, srq_number, initiator = end.qp->qp_num;
    pid_t child = checked_fork();
    if (child == 0) {
        end = open_end();
        struct ibv_qp *target =
            ibv_create_qp_ex(end.context, &(struct ibv_qp_init_attr_ex){.qp_type = IBV_QPT_XRC_RECV,
                                                                        .comp_mask = IBV_QP_INIT_ATTR_XRCD,
                                                                        .xrcd = open_domain(&end, file, 0)});
        CHECK(target);
        connect_to(target, initiator);
        CHECK(write(ends[1], &target->qp_num, sizeof qpn) == sizeof qpn && read(ends[1], &qpn, 1) == 1);
        _exit(0);
    }
    close(ends[1]);
    CHECK(read(ends[0], &qpn, sizeof qpn) == sizeof qpn && !open_target(&end, open_domain(&end, -1, O_CREAT), qpn));
    struct ibv_qp *target = open_target(&end, domain, qpn);
    CHECK(target && write(ends[0], "", 1) == 1 && status_of(child) == 0);

    struct ibv_srq *srq = ibv_create_srq_ex(
        end.context, &(struct ibv_srq_init_attr_ex){.attr = {1, 1, 0},
                                                    .comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD |
                                                                 IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ,
                                                    .srq_type = IBV_SRQT_XRC,
                                                    .pd = end.pd,
                                                    .xrcd = domain,
                                                    .cq = end.cq});
    struct ibv_sge room = part(&end, 8192, 4096), message = part(&end, 0, 3000);
    CHECK(srq && !ibv_get_srq_num(srq, &srq_number) &&
          !ibv_post_srq_recv(srq, &(struct ibv_recv_wr){.sg_list = &room, .num_sge = 1}, &(struct ibv_recv_wr *){0}));
    connect_to(end.qp, qpn);
    fill(end.memory, message.length);
    CHECK(!ibv_post_send(
        end.qp,
        &(struct ibv_send_wr){
            .sg_list = &message, .num_sge = 1, .opcode = IBV_WR_SEND, .qp_type.xrc.remote_srqn = srq_number},
        &(struct ibv_send_wr *){0}));
    struct ibv_wc received = next_completion(&end);
    CHECK(!received.status && received.qp_num == qpn && !memcmp(end.memory, end.memory + 8192, message.length));

    CHECK(ibv_close_xrcd(domain) == EBUSY && !ibv_destroy_qp(target));
    /* The service learns of the child's end a moment after we do. */
    for (; (target = open_target(&end, domain, qpn)); usleep(1000)) {
        CHECK(!ibv_destroy_qp(target));
    }
    CHECK(!ibv_destroy_srq(srq) && !ibv_close_xrcd(domain) && !open_domain(&end, file, 0));
}

static void drained_qp_takes_new_attributes(void) {
    struct end a, b;
    open_pair(&a, &b);
    struct ibv_qp_attr attr = {.qp_state = IBV_QPS_SQD, .en_sqd_async_notify = 1, .rnr_retry = 0};
    struct ibv_async_event event;
    CHECK(!perform(&a, IBV_WR_RDMA_WRITE, part(&a, 0, 5000), card_of(&b)));
    CHECK(!ibv_modify_qp(a.qp, &attr, IBV_QP_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY));
    CHECK(!ibv_get_async_event(a.context, &event) && event.event_type == IBV_EVENT_SQ_DRAINED &&
          event.element.qp == a.qp);
    ibv_ack_async_event(&event);
    CHECK(!post(&a, IBV_WR_RDMA_WRITE, part(&a, 0, 8), card_of(&b), 0) &&
          !post(&a, IBV_WR_SEND, part(&a, 0, 8), card_of(&b), 0));
    CHECK(!ibv_modify_qp(a.qp, &attr, IBV_QP_RNR_RETRY) && !ibv_poll_cq(a.cq, 1, &(struct ibv_wc){0}));
    CHECK(!ibv_modify_qp(a.qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_RTS}, IBV_QP_STATE));
    CHECK(!next_completion(&a).status && next_completion(&a).status == IBV_WC_RNR_RETRY_EXC_ERR);
}

static void resized_cq_stays_armed(void) {
    struct end a, b;
    open_pair(&a, &b);
    CHECK(!ibv_req_notify_cq(a.cq, 0) && !ibv_resize_cq(a.cq, 5000) && a.cq->cqe == 5000);
    CHECK(!post(&a, IBV_WR_RDMA_WRITE, part(&a, 0, 8), card_of(&b), 0) && is_readable(a.channel->fd, 60000));
    CHECK(!ibv_resize_cq(a.cq, 1) && next_completion(&a).qp_num == a.qp->qp_num);
}

static void timestamps_follow_the_devices_clock(void) {
    struct end a = open_end();
    struct ibv_cq_ex *cq = ibv_create_cq_ex(
        a.context,
        &(struct ibv_cq_init_attr_ex){
            .cqe = 4, .wc_flags = IBV_WC_EX_WITH_COMPLETION_TIMESTAMP | IBV_WC_EX_WITH_COMPLETION_TIMESTAMP_WALLCLOCK});
    CHECK(cq);
    a.cq = ibv_cq_ex_to_cq(cq);
    a.qp = new_qp(&a, NULL);
    connect_to(a.qp, a.qp->qp_num);
    struct ibv_values_ex before = {.comp_mask = IBV_VALUES_MASK_RAW_CLOCK}, after = before;
    CHECK(!ibv_query_rt_values_ex(a.context, &before) && !post(&a, IBV_WR_RDMA_WRITE, part(&a, 0, 8), card_of(&a), 0));
    while (ibv_start_poll(cq, &(struct ibv_poll_cq_attr){0}) == ENOENT) {
    }
    long ticks = ibv_wc_read_completion_ts(cq), wall_s = ibv_wc_read_completion_wallclock_ns(cq) / 1000000000;
    CHECK(!ibv_query_rt_values_ex(a.context, &after) && before.raw_clock.tv_nsec <= ticks &&
          ticks <= after.raw_clock.tv_nsec);
    CHECK(labs(wall_s - time(NULL)) < 600);
}

static void on_demand_memory_may_be_mapped_later(void) {
    struct end a, b;
    open_pair(&a, &b);
    CHECK(!munmap(b.memory, MEMORY_BYTES) && !ibv_reg_mr(b.pd, b.memory, MEMORY_BYTES, ALL_ACCESS) && errno == EFAULT);
    CHECK(b.mr = ibv_reg_mr(b.pd, b.memory, MEMORY_BYTES, ALL_ACCESS | IBV_ACCESS_ON_DEMAND));
    struct ibv_sge range = part(&b, 0, 4096);
    CHECK(ibv_advise_mr(b.pd, IBV_ADVISE_MR_ADVICE_PREFETCH, IBV_ADVISE_MR_FLAG_FLUSH, &range, 1) == EFAULT);
    CHECK(mmap(b.memory, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == b.memory);
    CHECK(!ibv_advise_mr(b.pd, IBV_ADVISE_MR_ADVICE_PREFETCH, IBV_ADVISE_MR_FLAG_FLUSH, &range, 1));
    char on_stack[] = "from the stack";
    struct ibv_mr *all = ibv_reg_mr(a.pd, NULL, SIZE_MAX, IBV_ACCESS_ON_DEMAND);
    CHECK(all && !perform(&a, IBV_WR_RDMA_WRITE, (struct ibv_sge){(uintptr_t)on_stack, sizeof on_stack, all->lkey},
                          card_of(&b)));
    CHECK(!strcmp((char *)b.memory, on_stack));
}

/* Each branch on a byte that arrived is an error for valgrind, unless it has been told of that byte. */
static void arrived_bytes_are_initialised(void) {
    struct end a, b;
    open_pair(&a, &b);
    memset(a.memory, 1, 64);
    int access[] = {IBV_ACCESS_LOCAL_WRITE, IBV_ACCESS_LOCAL_WRITE, ALL_ACCESS};
    for (int way = 0; way < 3; way++) {
        CHECK((b.memory = malloc(64)) && (b.mr = ibv_reg_mr(b.pd, b.memory, 64, access[way])));
        if (way == 0) {
            CHECK(!post_receive(&b, part(&b, 0, 64)) && !perform(&a, IBV_WR_SEND, part(&a, 0, 64), card_of(&b)) &&
                  !next_completion(&b).status);
        } else {
            CHECK(way == 1 ? !perform(&b, IBV_WR_RDMA_READ, part(&b, 0, 64), card_of(&a))
                           : !perform(&a, IBV_WR_RDMA_WRITE, part(&a, 0, 64), card_of(&b)));
        }
        CHECK(b.memory[63] == 1 && !ibv_dereg_mr(b.mr));
        free(b.memory);
    }
}

static void srq_takes_a_depth_and_a_limit_at_once(void) {
    struct end end = open_end();
    struct ibv_srq *srq = ibv_create_srq(end.pd, &(struct ibv_srq_init_attr){.attr = {8, 1, 0}});
    struct ibv_srq_attr steps[] = {{.max_wr = 64, .srq_limit = 32}, {.max_wr = 16, .srq_limit = 4}}, found;
    for (int i = 0; i < 2; i++) {
        CHECK(!ibv_modify_srq(srq, &steps[i], IBV_SRQ_MAX_WR | IBV_SRQ_LIMIT) && !ibv_query_srq(srq, &found));
        CHECK(found.max_wr == steps[i].max_wr && found.srq_limit == steps[i].srq_limit);
    }
}

static void id_writes_back_the_cqs_that_it_made(void) {
    struct rdma_cm_id *id;
    struct sockaddr_in address = localhost(0);
    CHECK(!rdma_create_id(NULL, &id, NULL, RDMA_PS_TCP) && !rdma_bind_addr(id, (struct sockaddr *)&address));
    struct ibv_qp_init_attr attr = {.cap = {1, 1, 1, 1, 0}, .qp_type = IBV_QPT_RC};
    CHECK(!rdma_create_qp(id, NULL, &attr) && attr.send_cq && attr.send_cq == id->send_cq &&
          attr.recv_cq == id->recv_cq);
    CHECK(attr.cap.max_inline_data == 64);
}

const struct test_case NEWER_CASES[] = {CASE(processes_share_an_xrc_domain_and_its_qps),
                                        CASE(drained_qp_takes_new_attributes),
                                        CASE(resized_cq_stays_armed),
                                        CASE(timestamps_follow_the_devices_clock),
                                        CASE(on_demand_memory_may_be_mapped_later),
                                        CASE(arrived_bytes_are_initialised),
                                        CASE(srq_takes_a_depth_and_a_limit_at_once),
                                        CASE(id_writes_back_the_cqs_that_it_made),
                                        {0}};
