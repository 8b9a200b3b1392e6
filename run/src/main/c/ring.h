/* One end of an Agrona OneToOneRingBuffer. The caller must ensure that only one thread uses it at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ring {
    uint8_t *bytes;
    uint32_t capacity;
};

/* Returns false if there is no room. */
bool ring_write(struct ring *ring, int32_t type, const void *record, uint32_t length);

/* Copies the start of the oldest record out, and removes that record. Returns false if the ring is empty. */
bool ring_read(struct ring *ring, void *record, size_t length);

/* For the reader: drops each record that has this value at this offset. */
void ring_drop_matching(struct ring *ring, size_t offset, uint32_t value);
