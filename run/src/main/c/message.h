/* A control call or its reply: 64-bit words, written and read in order. */
#pragma once

#include <infiniband/verbs.h>

#include "protocol.h"

struct message {
    uint64_t words[MESSAGE_BYTES / sizeof(uint64_t)];
    size_t cursor;
};

#define PUT(message, ...) put_bytes(message, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}))
#define REQUEST(...) ((struct message){{__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t)})

void put_bytes(struct message *message, const void *bytes, size_t length);
void put_data(struct message *message, const void *bytes, uint8_t length);
void put_ah_attr(struct message *message, const struct ibv_ah_attr *attr);
void put_qp_attr(struct message *message, const struct ibv_qp_attr *attr, int mask);

uint64_t next(struct message *message);
void next_bytes(struct message *message, void *bytes, size_t length);
void next_ah_attr(struct message *message, struct ibv_ah_attr *attr);
/* Returns the mask. */
int next_qp_attr(struct message *message, struct ibv_qp_attr *attr);
