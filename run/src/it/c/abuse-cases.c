/* Programs that break or misbehave, and a service that stops or dies. */
#include <dirent.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "fixture.h"
#include "protocol.h"
#include "ring.h"

struct mapping {
    uint8_t *start;
    size_t length;
};

static int shared_mappings(pid_t pid, struct mapping found[], int room) {
    char line[512];
    snprintf(line, sizeof line, "/proc/%d/maps", pid);
    FILE *maps = fopen(line, "r");
    int count = 0;
    for (uintptr_t from, to; fgets(line, sizeof line, maps);) {
        if (strstr(line, "memfd:jroce") && sscanf(line, "%lx-%lx", &from, &to) == 2 && count++ < room) {
            found[count - 1] = (struct mapping){(uint8_t *)from, to - from};
        }
    }
    fclose(maps);
    return count;
}

static int descriptors_of(pid_t pid) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd", pid);
    DIR *folder = opendir(path);
    int count = 0;
    while (readdir(folder)) {
        count++;
    }
    closedir(folder);
    return count;
}

static void check_still_served(struct end *a, struct end *b) {
    fill(a->memory, 100000);
    CHECK(perform(a, IBV_WR_RDMA_WRITE, part(a, 0, 100000), card_of(b)) == IBV_WC_SUCCESS &&
          !memcmp(a->memory, b->memory, 100000));
}

/* The hole is in the middle of the message, where a copy is read ahead or put off. */
static void unmapped_memory_fails_its_own_request(void) {
    static const struct {
        enum ibv_wr_opcode opcode;
        bool is_at_requester;
        enum ibv_wc_status status;
    } kinds[] = {{IBV_WR_RDMA_WRITE, false, IBV_WC_REM_OP_ERR},
                 {IBV_WR_RDMA_WRITE, true, IBV_WC_LOC_PROT_ERR},
                 {IBV_WR_RDMA_READ, false, IBV_WC_REM_OP_ERR},
                 {IBV_WR_RDMA_READ, true, IBV_WC_LOC_PROT_ERR},
                 {IBV_WR_SEND, false, IBV_WC_REM_OP_ERR}};
    struct end bystander, its_peer;
    open_pair(&bystander, &its_peer);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        struct end a, b;
        open_pair(&a, &b);
        CHECK(!post_receive(&b, part(&b, 0, MEMORY_BYTES)));
        CHECK(!munmap((kinds[i].is_at_requester ? a : b).memory + 65536, 65536));
        CHECK(perform(&a, kinds[i].opcode, part(&a, 0, 500000), card_of(&b)) == kinds[i].status);
        a.qp = new_qp(&a, NULL); /* The rest of the region is as good as before. */
        b.qp = new_qp(&b, NULL);
        connect_to(a.qp, b.qp->qp_num);
        connect_to(b.qp, a.qp->qp_num);
        while (ibv_poll_cq(a.cq, 1, &(struct ibv_wc){0})) {
        }
        CHECK(perform(&a, kinds[i].opcode == IBV_WR_RDMA_READ ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE,
                      part(&a, 0, 65536), card_of(&b)) == IBV_WC_SUCCESS);
        check_still_served(&bystander, &its_peer);
    }
}

static enum ibv_wc_status on_new_pair(enum ibv_wr_opcode opcode, struct card victim, bool as_local_key) {
    struct end a, b;
    open_pair(&a, &b);
    struct ibv_sge stolen = {victim.address, 8, victim.key};
    return as_local_key ? perform(&a, opcode, stolen, card_of(&b)) : perform(&a, opcode, part(&a, 0, 8), victim);
}

static void use_others_keys_and_queue(struct end *own, struct card victim) {
    for (enum ibv_wr_opcode opcode = IBV_WR_RDMA_WRITE; opcode <= IBV_WR_RDMA_READ; opcode += IBV_WR_RDMA_READ) {
        CHECK(on_new_pair(opcode, victim, true) == IBV_WC_LOC_PROT_ERR);
        CHECK(on_new_pair(opcode, victim, false) == IBV_WC_REM_ACCESS_ERR);
    }
    struct mapping found[32];
    int count = shared_mappings(getpid(), found, 32);
    /* The parent's ring is mapped here too, but has seen no post. */
    for (int i = 0; i < count; i++) {
        if (found[i].length > POSTS_SLOTS &&
            *(uint64_t *)(found[i].start + POSTS_RING_BYTES + RING_TAIL_POSITION_OFFSET)) {
            struct ring ring = {found[i].start, POSTS_RING_BYTES};
            struct post_header forged = {.qpn = victim.qpn, .verb = VERB_WRITE, .flags = POST_FLAG_SIGNALLED, .id = 7};
            CHECK(ring_write(&ring, POST_TYPE_QP, &forged, sizeof forged));
            forged.qpn = own->qp->qp_num; /* This one shows that the forgery is good. */
            CHECK(ring_write(&ring, POST_TYPE_QP, &forged, sizeof forged) && ibv_alloc_pd(own->context));
            CHECK(next_completion(own).wr_id == 7);
            return;
        }
    }
    fail("a ring found", __FILE__, __LINE__);
}

static void keys_and_queues_are_private(void) {
    struct end end = open_end();
    struct card peer;
    memset(end.memory, 42, 8);
    pid_t child = start_peer(&end, &peer, use_others_keys_and_queue);
    CHECK(status_of(child) == 0);
    CHECK(ibv_poll_cq(end.cq, 1, &(struct ibv_wc){0}) == 0 && end.memory[0] == 42);
}

static void scribble(int round) {
    struct mapping found[16];
    for (int i = shared_mappings(getpid(), found, 16); i-- > 0;) {
        munmap(found[i].start, found[i].length);
    } /* The parent's. */
    srandom(round);
    struct end a, b;
    open_pair(&a, &b);
    ibv_req_notify_cq(b.cq, false);
    for (int i = 0; i < 50; i++) {
        post_receive(&b, part(&b, 0, 60000));
        post(&a, IBV_WR_SEND, part(&a, 0, 60000), card_of(&b), 0);
    }
    for (int i = shared_mappings(getpid(), found, 16); i-- > 0;) {
        char path[64];
        snprintf(path, sizeof path, "/proc/self/map_files/%lx-%lx", (uintptr_t)found[i].start,
                 (uintptr_t)found[i].start + found[i].length);
        int file = open(path, O_RDWR); /* Only root can. */
        CHECK(file < 0 || (ftruncate(file, 0) == -1 && fcntl(file, F_GET_SEALS) & F_SEAL_SHRINK));
        /* Small numbers pass for lengths and types, and so get further than wild ones. */
        for (size_t word = 0; word < found[i].length / 4 && word < POSTS_SLOTS / 4; word++) {
            int32_t value = round % 3 == 0 ? random() << 1 : round % 3 == 1 ? random() % 100 : word % 2 ? 1 : 72;
            if (round < 6 || random() % 8 == 0) {
                ((int32_t *)found[i].start)[word] = value;
            }
        }
    }
    for (int i = 0; i < 10; i++) {
        ibv_alloc_pd(a.context);
    } /* Each has the engine look at the ring. */
    ibv_modify_qp(b.qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_ERR}, IBV_QP_STATE);
}

static void scribbler_harms_only_itself(void) {
    struct end a, b;
    open_pair(&a, &b);
    for (int round = 0; round < 15; round++) {
        pid_t child = checked_fork();
        if (child == 0) {
            scribble(round);
            _exit(0);
        }
        check_still_served(&a, &b);
        CHECK(status_of(child) == 0);
        check_still_served(&a, &b);
    }
}

/* Small numbers, so that many name something that an earlier call has made. */
static void junk_calls_are_answered(void) {
    struct end a, b;
    open_pair(&a, &b);
    int successes = 0;
    for (int round = 0; round < 40; round++) {
        int fd = dial_service();
        for (int i = 0; i < 400; i++) {
            uint64_t words[MESSAGE_BYTES / 8];
            for (size_t w = 0; w < MESSAGE_BYTES / 8; w++) {
                words[w] = random() % 30 == 0 ? -random() : random() % 3 == 0 ? 0 : random() % (2 + i / 40);
            }
            words[0] = random() % (CALL_COUNT + 1);
            CHECK(write(fd, words, sizeof words) == sizeof words &&
                  recv(fd, words, sizeof words, MSG_WAITALL) == sizeof words);
            successes += words[0] == 0;
        }
        CHECK(write(fd, "half", 4) == 4);
        close(fd);
    }
    CHECK(successes > 1000);
    check_still_served(&a, &b);
}

static void connect_and_wait(struct end *, struct card) {
    struct rdma_event_channel *channel = rdma_create_event_channel();
    CHECK(listen_on(channel, 7002) && !rdma_connect(resolve(channel, 7001), NULL));
    pause();
}

static void killed_program_is_cleaned_up(void) {
    struct end end = open_end();
    pid_t service = service_pid();
    struct rdma_event_channel *channel = rdma_create_event_channel();
    CHECK(listen_on(channel, 7001));
    int descriptors = descriptors_of(service), mappings = shared_mappings(service, NULL, 0);
    struct card peer;
    pid_t child = start_peer(&end, &peer, connect_and_wait);
    struct rdma_cm_id *id = expect_event(channel, RDMA_CM_EVENT_CONNECT_REQUEST).id;
    give_qp(id);
    CHECK(!rdma_accept(id, NULL));
    expect_event(channel, RDMA_CM_EVENT_ESTABLISHED);
    CHECK(!listen_on(channel, 7002) && !perform(&end, IBV_WR_RDMA_READ, part(&end, 0, 8), peer));

    kill(child, SIGKILL);
    expect_event(channel, RDMA_CM_EVENT_DISCONNECTED);
    CHECK(listen_on(channel, 7002) && perform(&end, IBV_WR_RDMA_READ, part(&end, 0, 8), peer) == IBV_WC_RETRY_EXC_ERR);
    rdma_destroy_qp(id);
    while (shared_mappings(service, NULL, 0) > mappings || descriptors_of(service) > descriptors) {
        usleep(1000);
    }
}

/* The socket is kept open, so that the service cannot know. */
static void become_another_program(struct end *end, struct card) {
    for (int fd = 3; fd < 100; fd++) {
        fcntl(fd, F_SETFD, 0);
    }
    char address[32];
    snprintf(address, sizeof address, "%lu", (uintptr_t)end->memory);
    execl("/proc/self/exe", "cases", "--occupy", address, NULL);
}

static void program_after_exec_is_left_alone(void) {
    struct end end = open_end();
    struct card peer;
    pid_t child = start_peer(&end, &peer, become_another_program);
    CHECK(WIFSTOPPED(status_of(child)));
    CHECK(perform(&end, IBV_WR_RDMA_WRITE, part(&end, 0, 8), peer) == IBV_WC_REM_OP_ERR);
    kill(child, SIGKILL);
}

static void grab_all(int which) {
    struct end end = open_end();
    struct ibv_qp_init_attr deep = {
        .send_cq = end.cq, .recv_cq = end.cq, .cap = {1024, 1024, 16, 16, 512}, .qp_type = IBV_QPT_RC};
    while (which ? (void *)ibv_create_qp(end.pd, &deep) : (void *)rdma_create_event_channel()) {
    }
    CHECK(errno == ENOMEM);
    raise(SIGSTOP);
}

/* For a service with a small heap and few descriptors. */
static void greedy_programs_leave_the_service_standing(void) {
    struct end a, b;
    open_pair(&a, &b);
    pid_t children[2];
    for (int i = 0; i < 2; i++) {
        if (!(children[i] = checked_fork())) {
            grab_all(i);
        }
        CHECK(WIFSTOPPED(status_of(children[i])));
    }
    open_pair(&a, &b);
    check_still_served(&a, &b);
    kill(children[0], SIGKILL);
    kill(children[1], SIGKILL);
}

/* For a service whose standard error is a pipe that nobody reads. */
static void full_standard_error_stops_nothing(void) {
    int own = open("/proc/self/fd/2", O_RDWR | O_NONBLOCK);
    while (write(own, "\n", 1) == 1) {
    }
    struct end a, b;
    open_pair(&a, &b);
    CHECK(ibv_modify_qp(a.qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_INIT}, IBV_QP_STATE) == EINVAL);
    check_still_served(&a, &b);
    for (char last = '\n'; last != 'j';) {
        CHECK(read(STDERR_FILENO, &last, 1) == 1);
    } /* Up to the notice. */
}

static void child_cannot_use_parents_objects(void) {
    struct end a, b;
    open_pair(&a, &b);
    CHECK(!post(&a, IBV_WR_RDMA_WRITE, part(&a, 0, 8), card_of(&b), 0));
    pid_t child = checked_fork();
    if (child == 0) {
        CHECK(post_receive(&a, part(&a, 0, 8)) == EIO && ibv_poll_cq(a.cq, 1, &(struct ibv_wc){0}) < 0);
        CHECK(!ibv_destroy_qp(a.qp) && !ibv_close_device(a.context));
        open_pair(&a, &b);
        check_still_served(&a, &b);
        _exit(0);
    }
    CHECK(status_of(child) == 0 && !next_completion(&a).status);
    check_still_served(&a, &b);
}

static void *await_cq_event(void *end) {
    return (void *)(intptr_t)ibv_get_cq_event(((struct end *)end)->channel, &(struct ibv_cq *){0}, &(void *){0});
}

static void *await_cm_event(void *channel) {
    return (void *)(intptr_t)rdma_get_cm_event(channel, &(struct rdma_cm_event *){0});
}

static void *spin_on_cq(void *end) {
    int count;
    while (!(count = ibv_poll_cq(((struct end *)end)->cq, 1, &(struct ibv_wc){0}))) {
    }
    return (void *)(intptr_t)(count < 0 ? -1 : count);
}

static void dead_service_gives_errors(void) {
    struct end a, b;
    open_pair(&a, &b);
    pthread_t threads[3];
    pthread_create(&threads[0], NULL, await_cq_event, &a);
    pthread_create(&threads[1], NULL, await_cm_event, rdma_create_event_channel());
    pthread_create(&threads[2], NULL, spin_on_cq, &a);
    kill(service_pid(), SIGKILL);
    for (int i = 2; i >= 0; i--) {
        void *result;
        CHECK(!pthread_join(threads[i], &result) && result == (void *)-1);
    }
    struct ibv_async_event event;
    CHECK(!ibv_get_async_event(a.context, &event) && event.event_type == IBV_EVENT_DEVICE_FATAL);
    ibv_ack_async_event(&event);
    CHECK(post_receive(&a, part(&a, 0, 8)) == EIO && !ibv_alloc_pd(a.context) && errno == EIO);
    CHECK(!ibv_destroy_qp(a.qp) && !ibv_destroy_cq(a.cq) && !ibv_close_device(a.context));
}

static bool has_stopped(pid_t pid) {
    char command[96];
    snprintf(command, sizeof command, "! grep -h ^State /proc/%d/task/*/status | grep -qv stopped", pid);
    return system(command) == 0;
}

#define ALLOW(call) BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)

/* With the service stopped, the engine cannot fall asleep once the first post has rung for it. */
static void post_under_seccomp(struct end *end, struct card target) {
    pid_t service = service_pid();
    kill(service, SIGSTOP);
    while (!has_stopped(service)) {
    }
    CHECK(!post(end, IBV_WR_RDMA_WRITE, part(end, 0, 8), target, 0));
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        ALLOW(SYS_exit_group),
        ALLOW(SYS_ppoll),       /* Ten times a second it asks whether an engine that has not moved is alive. */
        ALLOW(SYS_sched_yield), /* A program that keeps polling in vain makes way for the engine. */
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
    };
    CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    CHECK(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){sizeof rules / sizeof *rules, rules}));
    for (int i = 1; i < DEPTH; i++) {
        CHECK(!post(end, IBV_WR_RDMA_WRITE, part(end, 0, 8), target, 0) && !post_receive(end, part(end, 0, 8)));
        CHECK(!ibv_req_notify_cq(end->cq, false) && ibv_poll_cq(end->cq, 1, &(struct ibv_wc){0}) == 0);
    }
}

static void posts_and_polls_make_no_system_call(void) {
    pid_t service = service_pid(), child = checked_fork();
    if (child == 0) {
        struct end a, b;
        open_pair(&a, &b);
        post_under_seccomp(&a, card_of(&b));
        _exit(0);
    }
    int status = status_of(child);
    kill(service, SIGCONT);
    CHECK(status == 0);
}

const struct test_case ABUSE_CASES[] = {CASE(unmapped_memory_fails_its_own_request),
                                        CASE(keys_and_queues_are_private),
                                        CASE(scribbler_harms_only_itself),
                                        CASE(junk_calls_are_answered),
                                        CASE(killed_program_is_cleaned_up),
                                        CASE(child_cannot_use_parents_objects),
                                        CASE(dead_service_gives_errors),
                                        CASE(program_after_exec_is_left_alone),
                                        CASE(greedy_programs_leave_the_service_standing),
                                        CASE(full_standard_error_stops_nothing),
                                        CASE(posts_and_polls_make_no_system_call),
                                        {0}};
