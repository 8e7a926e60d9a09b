/* A lock-free queue of records, from one thread to whoever drains it. Host times in a ring are in
 * ticks of timers/clock.h, whatever their names say. They are converted as they are drained. */
#pragma once

#include "format/records.h"

#include <stdatomic.h>

enum { RING_SLOTS = 4096, CACHE_LINE = 64 };

/* What is known of a command when its enqueue has returned. See struct command_record. */
struct enqueued {
    uint32_t site, thread, queue;
    uint16_t state, odds; /* the latter only of COMMAND_SAMPLED */
    uint64_t number, enter_ticks, return_ticks, bytes;
};

struct ring_command {
    struct enqueued enqueued;
    union {
        struct stamps stamps; /* of COMMAND_DONE and COMMAND_SAMPLED */
        int32_t error;        /* of COMMAND_FAILED and COMMAND_REFUSED */
    };
};

struct ring_call {
    struct call_record record;
    bool has_bytes; /* its value is a number of bytes, which totals add up */
};

struct ring_message {
    struct message_record record;
    /* 0, or the same number for all that were posted in one pause. */
    uint32_t gap;
};

struct ring_slot {
    enum record_kind kind;
    union {
        struct ring_command command;
        struct ring_call call;
        struct ring_message message;
        struct dependency_record dependency;
        struct memory_record memory;
        struct region_span_record region_span;
        struct timeline_record timeline;
        struct host_sample_record host_sample; /* its times are in nanoseconds already */
    };
};

_Static_assert(sizeof(struct ring_slot) <= 88, "each byte of a slot costs a thread 4 kB");

/* All zero is an empty ring. The counters go on past RING_SLOTS. */
struct ring {
    _Alignas(CACHE_LINE) _Atomic uint32_t tail;
    uint32_t head_seen; /* the producer's copy, so that it seldom touches the consumer's line */
    _Alignas(CACHE_LINE) _Atomic uint32_t head;
    _Alignas(CACHE_LINE) struct ring_slot slots[RING_SLOTS];
};

/* For the producer: the slot to fill, or NULL when the ring is full. */
static inline struct ring_slot *ring_reserve(struct ring *ring) {
    uint32_t tail = atomic_load_explicit(&ring->tail, memory_order_relaxed);
    if (tail - ring->head_seen == RING_SLOTS) {
        /* The consumer has finished with the slots. Pairs with the release in ring_drain(). */
        ring->head_seen = atomic_load_explicit(&ring->head, memory_order_acquire);
        if (tail - ring->head_seen == RING_SLOTS) return NULL;
    }
    /* Takes a later slot's lines from the consumer's core. */
    const char *later = (const char *)&ring->slots[(tail + 16) % RING_SLOTS];
    __builtin_prefetch(later, 1);
    __builtin_prefetch(later + CACHE_LINE, 1);
    return &ring->slots[tail % RING_SLOTS];
}

/* For the producer. Returns true each time that another half of the ring has been filled. */
static inline bool ring_commit(struct ring *ring) {
    uint32_t tail = atomic_load_explicit(&ring->tail, memory_order_relaxed) + 1;
    /* Publishes the slot. Pairs with the acquire in ring_drain(). */
    atomic_store_explicit(&ring->tail, tail, memory_order_release);
    return tail % (RING_SLOTS / 2) == 0;
}

/* For one consumer at a time. */
static inline void ring_drain(struct ring *ring, void (*consume)(const struct ring_slot *slot)) {
    uint32_t head = atomic_load_explicit(&ring->head, memory_order_relaxed);
    /* Sees the slots whole. Pairs with the release in ring_commit(). */
    uint32_t tail = atomic_load_explicit(&ring->tail, memory_order_acquire);
    if (head == tail) return;
    for (; head != tail; head++) consume(&ring->slots[head % RING_SLOTS]);
    /* Gives the slots back. Pairs with the acquire in ring_reserve(). */
    atomic_store_explicit(&ring->head, head, memory_order_release);
}
