/* What a well-behaved program can count on. */
#include <dlfcn.h>
#include <fcntl.h>

#include "fixture.h"

static void cut_in_three(struct ibv_sge entries[3], struct end *end, size_t start, uint32_t length) {
    uint32_t first = random() % (length + 1), second = random() % (length - first + 1);
    entries[0] = part(end, start, first);
    entries[1] = part(end, start + first, second);
    entries[2] = part(end, start + first + second, length - first - second);
}

/* The same buffers again and again, so that anything read ahead or put off for too long would show. */
static void bytes_arrive_intact(void) {
    static const enum ibv_wr_opcode opcodes[] = {IBV_WR_SEND_WITH_IMM, IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ};
    struct end a, b;
    open_pair(&a, &b);
    for (int round = 0; round < 300; round++) {
        enum ibv_wr_opcode opcode = opcodes[round % 3];
        uint32_t length = random() % (2 << round % 19);
        struct end *from = opcode == IBV_WR_RDMA_READ ? &b : &a, *to = from == &a ? &b : &a;
        fill(from->memory + 1, length);
        memset(to->memory, 0, length + 2);
        struct ibv_sge sent[3], room[3];
        cut_in_three(sent, &a, 1, length);
        cut_in_three(room, &b, 1, length + 5000);
        struct ibv_recv_wr *bad_receive, receive = {.wr_id = round, .sg_list = room, .num_sge = 3};
        struct ibv_send_wr *bad, request = {.sg_list = sent,
                                            .num_sge = 3,
                                            .opcode = opcode,
                                            .imm_data = htonl(round),
                                            .send_flags = length <= 64 ? IBV_SEND_INLINE : 0,
                                            .wr.rdma = {(uintptr_t)b.memory + 1, b.mr->rkey}};
        CHECK(opcode != IBV_WR_SEND_WITH_IMM || !ibv_post_recv(b.qp, &receive, &bad_receive));
        CHECK(!ibv_post_send(a.qp, &request, &bad));
        if (opcode == IBV_WR_SEND_WITH_IMM) {
            struct ibv_wc got = next_completion(&b);
            CHECK(!got.status && got.opcode == IBV_WC_RECV && got.wr_id == (uint64_t)round && got.byte_len == length);
            CHECK(got.wc_flags == IBV_WC_WITH_IMM && got.imm_data == htonl(round) && got.qp_num == b.qp->qp_num);
            CHECK(!memcmp(a.memory + 1, b.memory + 1, length));
        }
        CHECK(next_completion(&a).status == IBV_WC_SUCCESS);
        CHECK(!memcmp(a.memory + 1, b.memory + 1, length) && !to->memory[0] && !to->memory[length + 1]);
    }
}

static void stop_self(struct end *, struct card) {
    raise(SIGSTOP);
}

static void stopped_program_is_served(void) {
    struct end end = open_end();
    struct card peer;
    pid_t child = start_peer(&end, &peer, stop_self);
    CHECK(WIFSTOPPED(status_of(child)));
    enum { BYTES = 300000 };
    fill(end.memory, BYTES);
    CHECK(perform(&end, IBV_WR_RDMA_WRITE, part(&end, 0, BYTES), peer) == IBV_WC_SUCCESS);
    struct ibv_sge result = part(&end, 2 * BYTES, 8);
    struct ibv_send_wr *bad, add = {.sg_list = &result,
                                    .num_sge = 1,
                                    .opcode = IBV_WR_ATOMIC_FETCH_AND_ADD,
                                    .wr.atomic = {peer.address, 5, 0, peer.key}};
    CHECK(!ibv_post_send(end.qp, &add, &bad) && next_completion(&end).opcode == IBV_WC_FETCH_ADD);
    CHECK(!memcmp(end.memory, end.memory + 2 * BYTES, 8));
    *(uint64_t *)end.memory += 5;
    CHECK(perform(&end, IBV_WR_RDMA_READ, part(&end, BYTES, BYTES), peer) == IBV_WC_SUCCESS);
    CHECK(!memcmp(end.memory, end.memory + BYTES, BYTES));
    kill(child, SIGKILL);
}

static void mistakes_get_their_errno(void) {
    struct end end = open_end();
    struct card self = card_of(&end);
    CHECK(post_receive(&end, part(&end, 0, 8)) == EINVAL);
    CHECK(post(&end, IBV_WR_SEND, part(&end, 0, 8), self, 0) == EINVAL);
    CHECK(ibv_modify_qp(end.qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_RTS}, IBV_QP_STATE) == EINVAL);
    CHECK(ibv_modify_qp(end.qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_INIT}, IBV_QP_STATE) == EINVAL);
    connect_to(end.qp, self.qpn);
    CHECK(post(&end, IBV_WR_SEND, part(&end, 0, 65), self, IBV_SEND_INLINE) == EINVAL);
    for (int i = 0; i < DEPTH; i++) {
        CHECK(!post_receive(&end, part(&end, 0, 8)));
    }
    CHECK(post_receive(&end, part(&end, 0, 8)) == ENOMEM);
    CHECK(ibv_destroy_cq(end.cq) == EBUSY && ibv_dealloc_pd(end.pd) == EBUSY &&
          ibv_destroy_comp_channel(end.channel) == EBUSY);
    CHECK(!ibv_reg_mr(end.pd, (void *)4096, 4096, 0) && errno == EFAULT);

    CHECK(!ibv_modify_qp(end.qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_ERR}, IBV_QP_STATE));
    CHECK(next_completion(&end).status == IBV_WC_WR_FLUSH_ERR);
    CHECK(!ibv_destroy_qp(end.qp) && ibv_poll_cq(end.cq, 1, &(struct ibv_wc){0}) == 0);
    CHECK(!ibv_destroy_cq(end.cq) && !ibv_destroy_comp_channel(end.channel) && !ibv_dereg_mr(end.mr) &&
          !ibv_dealloc_pd(end.pd));
    CHECK(!ibv_close_device(end.context));
}

static void other_calls_are_unsupported(void) {
    struct end end = open_end();
    CHECK(ibv_modify_cq(end.cq, &(struct ibv_modify_cq_attr){0}) == EOPNOTSUPP);
    CHECK(post(&end, IBV_WR_SEND, part(&end, 0, 8), card_of(&end), 0) == EINVAL && !ibv_import_pd(end.context, 1) &&
          errno == EOPNOTSUPP);
    errno = 0;
    CHECK(rdma_notify(listen_on(NULL, 0), IBV_EVENT_COMM_EST) == -1 && errno == EOPNOTSUPP);
    connect_to(end.qp, end.qp->qp_num);
    CHECK(post(&end, IBV_WR_TSO, part(&end, 0, 8), card_of(&end), 0) == EOPNOTSUPP);
    CHECK(ibv_modify_qp(end.qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_SQE}, IBV_QP_STATE) == EOPNOTSUPP);
}

static void dlopen_finds_the_same_library(void) {
    CHECK(dlvsym(dlopen("libibverbs.so", RTLD_NOW), "ibv_open_device", "IBVERBS_1.1") == ibv_open_device);
    CHECK(dlsym(dlopen("librdmacm.so", RTLD_NOW), "rdma_connect") == rdma_connect);
    CHECK(dlopen("libmlx5.so.1", RTLD_NOW) && dlopen("libefa.so.1", RTLD_NOW));
    open_end();
}

static void send_one(struct end *from, struct end *to, unsigned flags) {
    CHECK(!post(from, IBV_WR_SEND, part(from, 0, 8), card_of(to), flags) && !next_completion(from).status);
}

static void completion_events_are_pollable(void) {
    struct end a, b;
    struct ibv_cq *cq;
    void *context;
    open_pair(&a, &b);
    fcntl(b.channel->fd, F_SETFL, O_NONBLOCK);
    for (int i = 0; i < 4; i++) {
        CHECK(!post_receive(&b, part(&b, 0, 8)));
    }
    CHECK(!ibv_req_notify_cq(b.cq, true));
    send_one(&a, &b, 0);
    CHECK(!is_readable(b.channel->fd, 0) && ibv_get_cq_event(b.channel, &cq, &context) == -1 && errno == EAGAIN);
    send_one(&a, &b, IBV_SEND_SOLICITED);
    send_one(&a, &b, IBV_SEND_SOLICITED);
    CHECK(is_readable(b.channel->fd, 0) && !ibv_get_cq_event(b.channel, &cq, &context) && cq == b.cq);
    CHECK(!is_readable(b.channel->fd, 0));
    ibv_ack_cq_events(cq, 1);

    CHECK(!ibv_req_notify_cq(b.cq, false));
    send_one(&a, &b, 0);
    CHECK(is_readable(b.channel->fd, 0) && !ibv_destroy_qp(b.qp) && !ibv_destroy_cq(b.cq));
    CHECK(!is_readable(b.channel->fd, 0));
}

static void expect_async(struct end *end, enum ibv_event_type type, void *subject) {
    struct ibv_async_event event;
    CHECK(is_readable(end->context->async_fd, -1) && !ibv_get_async_event(end->context, &event));
    CHECK(event.event_type == type && (void *)event.element.qp == subject);
    ibv_ack_async_event(&event);
}

static void async_events_name_their_subject(void) {
    struct end a = open_end(), b = open_end();
    struct ibv_srq *srq = ibv_create_srq(b.pd, &(struct ibv_srq_init_attr){.attr = {4, 1, 0}});
    b.qp = new_qp(&b, srq);
    connect_to(a.qp, b.qp->qp_num);
    connect_to(b.qp, a.qp->qp_num);
    struct ibv_sge room = part(&b, 0, 8);
    struct ibv_recv_wr *bad;
    CHECK(!ibv_post_srq_recv(srq, &(struct ibv_recv_wr){.sg_list = &room, .num_sge = 1}, &bad));
    CHECK(!ibv_modify_srq(srq, &(struct ibv_srq_attr){.srq_limit = 1}, IBV_SRQ_LIMIT) &&
          !is_readable(b.context->async_fd, 0));
    send_one(&a, &b, 0);
    expect_async(&b, IBV_EVENT_SRQ_LIMIT_REACHED, srq);

    CHECK(perform(&a, IBV_WR_RDMA_WRITE, part(&a, 0, 8), (struct card){.key = b.mr->rkey, .address = 8}) ==
          IBV_WC_REM_ACCESS_ERR);
    expect_async(&b, IBV_EVENT_QP_ACCESS_ERR, b.qp);
    CHECK(is_readable(b.context->async_fd, 0) && !ibv_destroy_qp(b.qp)); /* Its last WQE's event goes with it. */
    CHECK(!is_readable(b.context->async_fd, 0) && !is_readable(a.context->async_fd, 0));

    while (!is_readable(a.context->async_fd, 0)) {
        post_receive(&a, part(&a, 0, 8));
    } /* Each is flushed at once. */
    expect_async(&a, IBV_EVENT_CQ_ERR, a.cq);
    int count, taken = 0;
    while ((count = ibv_poll_cq(a.cq, 1, &(struct ibv_wc){0})) > 0) {
        taken++;
    }
    CHECK(count < 0 && taken >= a.cq->cqe);
}

static void cm_tells_both_ends(void) {
    struct rdma_event_channel *server = rdma_create_event_channel(), *client = rdma_create_event_channel();
    struct rdma_cm_id *id = resolve(client, 7000);
    CHECK(!rdma_connect(id, NULL) && expect_event(client, RDMA_CM_EVENT_REJECTED).status == 8);
    struct rdma_cm_id *listener = listen_on(server, 7000);
    CHECK(listener && !listen_on(server, 7000));

    CHECK(!rdma_connect(resolve(client, 7000), NULL));
    CHECK(!rdma_reject(expect_event(server, RDMA_CM_EVENT_CONNECT_REQUEST).id, "no", 3));
    struct rdma_cm_event event = expect_event(client, RDMA_CM_EVENT_REJECTED);
    CHECK(event.status == 28 && !strcmp(event.param.conn.private_data, "no"));

    id = resolve(client, 7000);
    CHECK(rdma_connect(id, &(struct rdma_conn_param){.private_data = (char[57]){0}, .private_data_len = 57}) &&
          errno == EINVAL);
    CHECK(!rdma_connect(id, &(struct rdma_conn_param){"hello", 6, .responder_resources = 2, .initiator_depth = 3}));
    event = expect_event(server, RDMA_CM_EVENT_CONNECT_REQUEST);
    struct rdma_cm_id *passive = event.id;
    CHECK(event.listen_id == listener && !strcmp(event.param.conn.private_data, "hello"));
    CHECK(event.param.conn.responder_resources == 3 && event.param.conn.initiator_depth == 2);
    CHECK(rdma_get_dst_port(passive) == rdma_get_src_port(id) && rdma_get_src_port(passive) == htons(7000));
    give_qp(passive);
    CHECK(!rdma_accept(passive, &(struct rdma_conn_param){.private_data = "welcome", .private_data_len = 8}));
    CHECK(!strcmp(expect_event(client, RDMA_CM_EVENT_ESTABLISHED).param.conn.private_data, "welcome"));
    expect_event(server, RDMA_CM_EVENT_ESTABLISHED);
    CHECK(!rdma_disconnect(id));
    CHECK(expect_event(server, RDMA_CM_EVENT_DISCONNECTED).id == passive &&
          expect_event(client, RDMA_CM_EVENT_DISCONNECTED).id == id);

    id = resolve(client, 7000);
    CHECK(!rdma_connect(id, NULL) && !ibv_modify_qp(id->qp, &(struct ibv_qp_attr){0}, IBV_QP_STATE));
    passive = expect_event(server, RDMA_CM_EVENT_CONNECT_REQUEST).id;
    give_qp(passive);
    CHECK(!ibv_modify_qp(passive->qp, &(struct ibv_qp_attr){0}, IBV_QP_STATE) && rdma_accept(passive, NULL) &&
          errno == EINVAL);
    rdma_destroy_qp(passive);
    give_qp(passive);
    CHECK(!rdma_accept(passive, NULL) && expect_event(client, RDMA_CM_EVENT_CONNECT_ERROR).status == -EINVAL);
    expect_event(server, RDMA_CM_EVENT_REJECTED);

    CHECK(!rdma_connect(resolve(client, 7000), NULL) && is_readable(server->fd, -1));
    CHECK(!rdma_destroy_id(listener) && !is_readable(server->fd, 0));
    expect_event(client, RDMA_CM_EVENT_REJECTED);
}

static void *write_after_main(void *main_thread) {
    static struct end a, b;
    open_pair(&a, &b);
    CHECK(!pthread_join((pthread_t)main_thread, NULL));
    usleep(50000); /* It gives up its memory a moment after it can be joined. */
    a.memory[0] = 1;
    CHECK(perform(&a, IBV_WR_RDMA_WRITE, part(&a, 0, 8), card_of(&b)) == IBV_WC_SUCCESS && b.memory[0] == 1);
    _exit(0);
}

static void main_thread_may_exit(void) {
    pid_t child = checked_fork();
    if (child == 0) {
        pthread_create(&(pthread_t){0}, NULL, write_after_main, (void *)pthread_self());
        pthread_exit(NULL);
    }
    CHECK(status_of(child) == 0);
}

/* It returns only if no call on the way was a point of cancellation. */
static void *poll_while_cancelled(void *end) {
    pthread_cancel(pthread_self());
    for (time_t start = time(NULL); time(NULL) - start < 2;) {
        ibv_poll_cq(((struct end *)end)->cq, 1, &(struct ibv_wc){0});
    }
    post_receive(end, part(end, 0, 8));
    return NULL;
}

static void polling_is_no_cancellation_point(void) {
    struct end a, b;
    open_pair(&a, &b);
    pthread_t thread;
    void *result;
    CHECK(!pthread_create(&thread, NULL, poll_while_cancelled, &a) && !pthread_join(thread, &result) &&
          result != PTHREAD_CANCELED);
}

/* More than a pipe holds. A failed QP flushes each receive at once. */
static void no_completion_event_is_lost(void) {
    enum { EVENTS = 17000 };
    struct end end = open_end();
    connect_to(end.qp, end.qp->qp_num);
    CHECK(!ibv_modify_qp(end.qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_ERR}, IBV_QP_STATE));
    for (int i = 0; i < EVENTS; i++) {
        CHECK(!ibv_req_notify_cq(end.cq, false) && !post_receive(&end, part(&end, 0, 8)));
        /* The call returns after the engine has dealt with the post, and so has raised its event. */
        CHECK(!ibv_query_gid(end.context, 1, 0, &(union ibv_gid){0}) &&
              ibv_poll_cq(end.cq, 1, &(struct ibv_wc){0}) == 1);
    }
    for (int i = 0; i < EVENTS; i++) {
        CHECK(is_readable(end.channel->fd, 30000) &&
              !ibv_get_cq_event(end.channel, &(struct ibv_cq *){0}, &(void *){0}));
    }
    CHECK(!is_readable(end.channel->fd, 20));
}

static void no_last_wqe_event_is_lost(void) {
    enum { QPS = 4200 };
    struct end end = open_end();
    struct ibv_srq *srq = ibv_create_srq(end.pd, &(struct ibv_srq_init_attr){.attr = {1, 1, 0}});
    struct ibv_qp_init_attr shape = {.send_cq = end.cq, .recv_cq = end.cq, .srq = srq, .qp_type = IBV_QPT_UC};
    for (int i = 0; i < QPS; i++) {
        struct ibv_qp *qp = ibv_create_qp(end.pd, &shape);
        CHECK(qp && !ibv_modify_qp(qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_INIT, .port_num = 1},
                                   IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
        CHECK(!ibv_modify_qp(qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_ERR}, IBV_QP_STATE));
    }
    for (int i = 0; i < QPS; i++) {
        struct ibv_async_event event;
        CHECK(is_readable(end.context->async_fd, 0) && !ibv_get_async_event(end.context, &event) &&
              event.event_type == IBV_EVENT_QP_LAST_WQE_REACHED);
        ibv_ack_async_event(&event);
    }
}

/* librdmacm takes the CQs that it finds in the ID, and destroys them with the QP. */
static void one_cq_may_serve_both_queues_of_an_id(void) {
    struct rdma_cm_id *id = resolve(rdma_create_event_channel(), 7001);
    rdma_destroy_qp(id);
    for (int named = 0; named < 2; named++) {
        id->send_cq_channel = id->recv_cq_channel = ibv_create_comp_channel(id->verbs);
        struct ibv_cq *cq = id->send_cq = id->recv_cq = ibv_create_cq(id->verbs, 4, NULL, id->send_cq_channel, 0);
        struct ibv_qp_init_attr attr = {
            .send_cq = named ? cq : NULL, .recv_cq = named ? cq : NULL, .cap = {1, 1, 1, 1, 0}, .qp_type = IBV_QPT_RC};
        CHECK(cq && !rdma_create_qp(id, NULL, &attr) && id->qp->send_cq == cq && id->qp->recv_cq == cq);
        rdma_destroy_qp(id);
        CHECK(!id->send_cq && !id->recv_cq && !id->send_cq_channel && !id->recv_cq_channel);
    }
    CHECK(!rdma_destroy_id(id));
}

const struct test_case VERBS_CASES[] = {CASE(no_completion_event_is_lost),
                                        CASE(no_last_wqe_event_is_lost),
                                        CASE(one_cq_may_serve_both_queues_of_an_id),
                                        CASE(main_thread_may_exit),
                                        CASE(polling_is_no_cancellation_point),
                                        CASE(bytes_arrive_intact),
                                        CASE(stopped_program_is_served),
                                        CASE(mistakes_get_their_errno),
                                        CASE(other_calls_are_unsupported),
                                        CASE(dlopen_finds_the_same_library),
                                        CASE(completion_events_are_pollable),
                                        CASE(async_events_name_their_subject),
                                        CASE(cm_tells_both_ends),
                                        {0}};
