#include "ring.h"

#include <stdatomic.h>
#include <string.h>

#include "protocol.h"

enum { PADDING = -1 };

/* The reader takes a record as soon as its length is positive, so the length is written last. */
struct header {
    _Atomic int32_t length;
    int32_t type;
};

static uint32_t aligned(uint32_t length) {
    return (length + 7) & ~7u;
}

static _Atomic uint64_t *position(struct ring *ring, size_t which) {
    return (_Atomic uint64_t *)(ring->bytes + ring->capacity + which);
}

static struct header *header_at(struct ring *ring, uint64_t at) {
    return (struct header *)(ring->bytes + (at & (ring->capacity - 1)));
}

static void publish(struct header *header, int32_t type, uint32_t length) {
    header->type = type;
    atomic_store_explicit(&header->length, length, memory_order_release);
}

bool ring_write(struct ring *ring, int32_t type, const void *record, uint32_t length) {
    uint64_t tail = atomic_load_explicit(position(ring, RING_TAIL_POSITION_OFFSET), memory_order_relaxed);
    uint64_t head = atomic_load_explicit(position(ring, RING_HEAD_POSITION_OFFSET), memory_order_acquire);
    uint32_t needed = aligned(sizeof(struct header) + length);
    uint32_t to_end = ring->capacity - (tail & (ring->capacity - 1));
    uint32_t padding = needed > to_end ? to_end : 0;
    uint64_t end = tail + padding + needed;
    if (end + sizeof(struct header) - head > ring->capacity) {
        return false;
    }
    /* The reader stops at a length of zero but never clears a header, so the writer clears the next one. */
    atomic_store_explicit(&header_at(ring, end)->length, 0, memory_order_relaxed);
    atomic_store_explicit(position(ring, RING_TAIL_POSITION_OFFSET), end, memory_order_release);
    struct header *header = header_at(ring, tail + padding);
    memcpy(header + 1, record, length);
    publish(header, type, sizeof *header + length);
    if (padding) {
        publish(header_at(ring, tail), PADDING, padding);
    }
    return true;
}

void ring_drop_matching(struct ring *ring, size_t offset, uint32_t value) {
    uint64_t at = atomic_load_explicit(position(ring, RING_HEAD_POSITION_OFFSET), memory_order_relaxed);
    for (int32_t stored; (stored = header_at(ring, at)->length) > 0; at += aligned(stored)) {
        struct header *header = header_at(ring, at);
        if (header->type != PADDING && !memcmp((char *)(header + 1) + offset, &value, sizeof value)) {
            header->type = PADDING;
        }
    }
}

bool ring_read(struct ring *ring, void *record, size_t length) {
    for (;;) {
        uint64_t head = atomic_load_explicit(position(ring, RING_HEAD_POSITION_OFFSET), memory_order_relaxed);
        struct header *header = header_at(ring, head);
        int32_t stored = atomic_load_explicit(&header->length, memory_order_acquire);
        if (stored <= 0) {
            return false;
        }
        bool is_record = header->type != PADDING;
        if (is_record) {
            memcpy(record, header + 1, length);
        }
        atomic_store_explicit(position(ring, RING_HEAD_POSITION_OFFSET), head + aligned(stored), memory_order_release);
        if (is_record) {
            return true;
        }
    }
}
