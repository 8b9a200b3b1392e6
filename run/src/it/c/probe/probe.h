/*
 * probe DEVICE PORT            the responder
 * probe DEVICE PORT ADDRESS    the requester
 *
 * Tries one situation after another, each on new QPs, and prints all that a program can see of it. It judges nothing:
 * the test compares what it prints on jroce with what it prints on Soft-RoCE. It needs the headers of rdma-core 45.
 */
#pragma once

#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))

enum { MEMORY_BYTES = 8192, QKEY = 0x1234, GID_INDEX = 1 };

/* What the other end needs to know. */
struct card {
    union ibv_gid gid;
    uint32_t qpn, key;
    uint64_t address;
};

struct end {
    struct ibv_context *context;
    struct ibv_pd *pd;
    struct ibv_cq *cq;
    struct ibv_qp *qp;
    struct ibv_qp_ex *sends;
    struct ibv_mr *mr;
    struct ibv_mw *mw;
    uint8_t *memory;
    struct card own, peer;
};

struct situation {
    const char *name;
    void (*prepare)(struct end *responder); /* It may change the key and the address that it offers. */
    void (*request)(struct end *requester);
    bool uses_datagrams;
};

extern const struct situation SITUATIONS[];

void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Waits for a completion, and prints it. */
void show_completion(struct end *end);

/* Starts a signalled request, and finish posts it with this many bytes of memory and shows its completion. */
struct ibv_qp_ex *start(struct end *end);

void finish(struct end *end, uint32_t length);
