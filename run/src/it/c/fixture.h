/* What the cases share. They use Debian's headers and libraries, as any program would. */
#pragma once

#include <poll.h>
#include <rdma/rdma_verbs.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __FILE__, __LINE__))

enum { MEMORY_BYTES = 1 << 21, DEPTH = 128, ALL_ACCESS = 15 };

struct end {
    struct ibv_context *context;
    struct ibv_pd *pd;
    struct ibv_comp_channel *channel;
    struct ibv_cq *cq;
    struct ibv_qp *qp;
    struct ibv_mr *mr;
    uint8_t *memory;
};

/* What another process needs to know of an end. */
struct card {
    uint32_t qpn, key;
    uint64_t address;
};

struct test_case {
    const char *name;
    void (*run)(void);
};

#define CASE(name)                                                                                                     \
    { #name, name }

extern const struct test_case VERBS_CASES[], NEWER_CASES[], ABUSE_CASES[], WIRE_CASES[];

_Noreturn void fail(const char *condition, const char *file, int line);

struct end open_end(void);
struct ibv_qp *new_qp(struct end *end, struct ibv_srq *srq);
struct card card_of(struct end *end);
void connect_to(struct ibv_qp *qp, uint32_t peer_qpn);
/* The same for a QP of another host. */
void connect_at(struct ibv_qp *qp, union ibv_gid host, uint32_t peer_qpn);
void open_pair(struct end *a, struct end *b);

/* A failed fork returns -1, which kill takes to mean every process. */
pid_t checked_fork(void);
/* Starts a process with an end that is connected to ours. It runs the body, and then exits. */
pid_t start_peer(struct end *ours, struct card *theirs, void (*body)(struct end *, struct card));
int status_of(pid_t child);

struct ibv_sge part(struct end *end, size_t offset, uint32_t length);
int post(struct end *end, enum ibv_wr_opcode opcode, struct ibv_sge entry, struct card target, unsigned flags);
int post_receive(struct end *end, struct ibv_sge entry);
struct ibv_wc next_completion(struct end *end);
/* Posts, and returns how that ended. */
enum ibv_wc_status perform(struct end *end, enum ibv_wr_opcode opcode, struct ibv_sge entry, struct card target);

struct sockaddr_in localhost(int port);

void fill(uint8_t *bytes, size_t length);
bool is_readable(int fd, int timeout_ms);
struct rdma_cm_id *listen_on(struct rdma_event_channel *channel, int port);
struct rdma_cm_id *resolve(struct rdma_event_channel *channel, int port);
void give_qp(struct rdma_cm_id *id);
/* It has been acknowledged, and keeps the first bytes of its private data. */
struct rdma_cm_event expect_event(struct rdma_event_channel *channel, enum rdma_cm_event_type type);

/* A new connection to the service's socket. */
int dial_service(void);
pid_t service_pid(void);
