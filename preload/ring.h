/* A queue of events from one thread to whoever drains it, without locks. Host times in a ring are
 * in ticks of timers/clock.h, whatever their names say; they are converted as they are drained. */
#ifndef CLPROF_PRELOAD_RING_H
#define CLPROF_PRELOAD_RING_H

#include "format/records.h"

#include <stdatomic.h>

enum { RING_SLOTS = 4096, CACHE_LINE = 64 };

/* Until a command leaves its ring, COMMAND_SAMPLED has the odds of struct odds_record above it in
 * the same word, where they cost other commands nothing. */
enum { STATE_ODDS_SHIFT = 8 };

struct event {
    enum record_kind kind;
    union {
        struct command_record command;
        struct call_record call;
        struct memory_record memory;
        struct region_span_record region_span;
        struct timeline_record timeline;
    };
};

/* All zero is an empty ring. The counters run on past RING_SLOTS. */
struct ring {
    _Alignas(CACHE_LINE) _Atomic uint32_t tail;
    uint32_t head_seen; /* the producer's copy, so that it seldom touches the consumer's line */
    _Alignas(CACHE_LINE) _Atomic uint32_t head;
    _Alignas(CACHE_LINE) struct event slots[RING_SLOTS];
};

/* For the producer: the slot to fill, or NULL when the ring is full. */
static inline struct event *ring_reserve(struct ring *ring) {
    uint32_t tail = atomic_load_explicit(&ring->tail, memory_order_relaxed);
    if (tail - ring->head_seen == RING_SLOTS) {
        /* The consumer has finished with the slots. Pairs with the release in ring_drain(). */
        ring->head_seen = atomic_load_explicit(&ring->head, memory_order_acquire);
        if (tail - ring->head_seen == RING_SLOTS) return NULL;
    }
    __builtin_prefetch(&ring->slots[(tail + 8) % RING_SLOTS], 1); /* from the consumer's core */
    return &ring->slots[tail % RING_SLOTS];
}

/* For the producer. True each time that another half of the ring has been filled. */
static inline bool ring_commit(struct ring *ring) {
    uint32_t tail = atomic_load_explicit(&ring->tail, memory_order_relaxed) + 1;
    /* Publishes the slot. Pairs with the acquire in ring_drain(). */
    atomic_store_explicit(&ring->tail, tail, memory_order_release);
    return tail % (RING_SLOTS / 2) == 0;
}

/* For one consumer at a time. */
static inline void ring_drain(struct ring *ring, void (*consume)(const struct event *event)) {
    uint32_t head = atomic_load_explicit(&ring->head, memory_order_relaxed);
    uint32_t tail = atomic_load_explicit(&ring->tail, memory_order_acquire);
    if (head == tail) return;
    for (; head != tail; head++) consume(&ring->slots[head % RING_SLOTS]);
    atomic_store_explicit(&ring->head, head, memory_order_release);
}

#endif
