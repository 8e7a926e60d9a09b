/* A node of a thread's call tree: one region under one parent, and its figures. A visit is one
 * begin with its end. */
#pragma once

#include "timers/names.h"

#include <stdatomic.h>

/* Only a node's own thread writes its figures, so ADD needs no atomic instruction. Each PUT pairs
 * with the GET of the same figure in figures.c, where other threads read it, and makes them see the
 * stores in the writer's order. Both are ordinary moves on x86. */
#define GET(figure) atomic_load_explicit(&(figure), memory_order_acquire)
#define PUT(figure, value) atomic_store_explicit(&(figure), value, memory_order_release)
#define ADD(figure, change) PUT(figure, GET(figure) + (change))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define NO_VISIT UINT64_MAX /* in place of a visit's duration */

enum { KEY_SIZE = 32 };

struct stopwatch {
    _Atomic uint64_t since; /* when it was started, or 0 while it is stopped */
    _Atomic uint64_t ticks; /* up to its latest stop */
};

/* The figures that only ever grow. A reset or a pause subtracts a baseline from them, so that no
 * other thread has to write to them. */
enum figure {
    FIGURE_COUNT,
    FIGURE_RECURSIONS,
    FIGURE_TOTAL_TICKS, /* with the open visit */
    FIGURE_SELF_TICKS,
    FIGURE_ADDED_NS,
    FIGURE_OPERATIONS,
    FIGURE_BYTES,
    FIGURE_COUNTERS,
    FIGURES = FIGURE_COUNTERS + ENGINE_MAX_COUNTERS,
};

struct range {
    uint64_t min, max; /* NO_VISIT and 0 before the first visit */
};

/* The shortest and the longest visit. Measured visits are kept in ticks and added ones in
 * nanoseconds, so that neither is rounded. */
struct extremes {
    struct range ticks, ns;
};

#define NO_EXTREMES ((struct extremes){{NO_VISIT, 0}, {NO_VISIT, 0}})

/* The extremes of a thread's recent visits, which are those since it last noticed a reset or a
 * pause. clprof_add_time() can still extend the latest visit, so that one is kept apart. */
struct recent {
    _Atomic uint64_t latest, min, max;
};

/* A measured visit has ticks, and an added one nanoseconds. */
struct latest_visit {
    bool exists;
    uint64_t ticks, ns;
};

/* What the trace has of a node. It leaves out the pauses, and ignores resets. */
struct traced_figures {
    uint64_t baseline[FIGURE_COUNTERS]; /* the node's figures at the latest update */
    uint64_t figures[FIGURE_COUNTERS];
    bool open, unsent;
    struct extremes extremes;        /* of the visits before the recent ones */
    struct region_total_record sent; /* the sum of the records so far */
};

/* The part of a node that the fast path does not touch. */
struct node_cold {
    const struct timers *timers;
    struct node *next_of_name; /* continues clprof_name.nodes */
    uint32_t index;            /* among its thread's nodes, from 1 */
    _Atomic bool interval;
    _Atomic uint64_t recursions, operations, bytes, added_ns;
    _Atomic uint64_t counters[ENGINE_MAX_COUNTERS];
    struct recent added;                        /* in nanoseconds */
    _Atomic uint64_t count_at_add, added_ticks; /* the count and the time at the latest addition */

    /* Of the open visit. */
    bool excluded; /* from its parent's total */
    int markers;
    size_t counter_count;
    int64_t counters_at_begin[ENGINE_MAX_COUNTERS];

    /* Under the lock. */
    uint64_t at_reset[FIGURES];
    uint64_t reset_number;       /* the settings' resets after the latest one of this node */
    bool zeroed;                 /* it had figures that engine_zero() took */
    struct extremes since_reset; /* of the visits before the recent ones */
    struct latest_visit latest;  /* the same */
    struct traced_figures traced;
};

/* Nodes are small and lie side by side, so that a thousand of them are nearly as fast as one. */
struct node {
    /* `key` and `tail` hold the base name for fast_path.h to compare. Their masks have a bit for
     * each byte up to the terminator. */
    _Alignas(64) char key[KEY_SIZE];
    uint32_t key_mask;
    _Atomic uint32_t level; /* begins less ends */
    struct node *parent;
    struct node *after_begin, *after_end; /* the region that began next last time */
    struct stopwatch total, self;
    _Atomic uint64_t ended_ticks; /* total.ticks at the latest end */
    _Atomic uint64_t count;
    _Atomic uint64_t begin_ticks;
    struct recent measured; /* in ticks */
    /* The name as the program last passed it, and the thread's affix at that time. */
    const struct clprof_name *base, *affix;
    size_t base_size;
    uint32_t spans;     /* sent to the tracer */
    uint32_t tail_mask; /* 0 for a name that is too long */
    _Atomic uint32_t trace_id;
    uint32_t depth;
    struct clprof_name *name; /* with prefixes and suffix */
    _Alignas(16) char tail[KEY_SIZE];
    struct node *_Atomic next; /* of the thread, in order of creation */
    struct node_cold *cold;
};

static inline void node_clear_recent(struct node *node) {
    node->measured.latest = node->measured.min = NO_VISIT;
    node->cold->added.latest = node->cold->added.min = NO_VISIT;
    node->measured.max = node->cold->added.max = 0;
}
