/* Cases for a NIC on an interface in 198.18.0.0/24, where host 2 is there and hosts from 100 up are not. */
#include <arpa/inet.h>
#include <stdatomic.h>

#include "fixture.h"

static union ibv_gid host(uint8_t number) {
    return (union ibv_gid){.raw = {[10] = 0xff, 0xff, 198, 18, 0, number}};
}

static atomic_bool has_given_up;

static void *ask_for_nobody(void *end) {
    struct ibv_ah_attr nobody = {.grh.dgid = host(100), .is_global = 1, .port_num = 1};
    CHECK(!ibv_create_ah(((struct end *)end)->pd, &nobody) && errno == EHOSTUNREACH);
    has_given_up = true;
    return NULL;
}

/* Were the other calls to wait behind that one, only those made before it began would be done by its end. */
static void a_wait_for_arp_holds_up_no_other_call(void) {
    struct end a, b;
    open_pair(&a, &b);
    struct rdma_event_channel *channel = rdma_create_event_channel();
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, ask_for_nobody, &a));
    usleep(200000);
    resolve(channel, 7000);
    CHECK(!ibv_req_notify_cq(a.cq, false) &&
          perform(&a, IBV_WR_RDMA_WRITE, part(&a, 0, 8), card_of(&b)) == IBV_WC_SUCCESS);
    CHECK(!ibv_get_cq_event(a.channel, &(struct ibv_cq *){0}, &(void *){0}) && !has_given_up);
    CHECK(!pthread_join(thread, NULL));
}

static void absent_hosts_hold_up_no_other_address(void) {
    struct rdma_event_channel *channel = rdma_create_event_channel();
    struct rdma_cm_id *id;
    for (int number = 140; number >= 100; number--) {
        struct sockaddr_in address = {.sin_family = AF_INET,
                                      .sin_addr.s_addr = htonl(0xc6120000 + (number > 100 ? number : 2))};
        CHECK(!rdma_create_id(channel, &id, NULL, RDMA_PS_TCP) &&
              !rdma_resolve_addr(id, NULL, (struct sockaddr *)&address, 10000));
    }
    CHECK(expect_event(channel, RDMA_CM_EVENT_ADDR_RESOLVED).id == id);
}

/* The interface's queue holds its frames for ever, and host 2 is a static neighbour. */
static void a_held_port_fails_its_qps_and_spares_the_loopback(void) {
    for (int i = 0; i < 2; i++) {
        struct end out = open_end();
        connect_at(out.qp, host(2), 5);
        CHECK(!post(&out, IBV_WR_RDMA_WRITE, part(&out, 0, 1 << 20), (struct card){0}, 0));
        CHECK(next_completion(&out).status == IBV_WC_RETRY_EXC_ERR);
    }
    struct end a, b;
    open_pair(&a, &b);
    CHECK(perform(&a, IBV_WR_RDMA_WRITE, part(&a, 0, 1 << 20), card_of(&b)) == IBV_WC_SUCCESS);
}

const struct test_case WIRE_CASES[] = {CASE(a_wait_for_arp_holds_up_no_other_call),
                                       CASE(absent_hosts_hold_up_no_other_address),
                                       CASE(a_held_port_fails_its_qps_and_spares_the_loopback),
                                       {0}};
