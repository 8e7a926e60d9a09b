/* A region on one path of one thread, and its figures. */
#ifndef CLPROF_TIMERS_NODE_H
#define CLPROF_TIMERS_NODE_H

#include "timers/engine.h"
#include "timers/names.h"

#include <stdatomic.h>

/* A figure has one writer, its thread, and any number of readers. Readers see the stores in the
 * writer's order: each PUT pairs with every GET of the same figure. Both are plain moves on x86. */
#define GET(figure) atomic_load_explicit(&(figure), memory_order_acquire)
#define PUT(figure, value) atomic_store_explicit(&(figure), value, memory_order_release)
#define ADD(figure, change) PUT(figure, GET(figure) + (change))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define NO_VISIT UINT64_MAX /* in place of a visit's length */

enum { KEY_SIZE = 32 };

/* Ticks so far, and when it was started; `since` is 0 while it stands. */
struct watch {
    _Atomic uint64_t since, ticks;
};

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

/* A node's figures since its creation, at one moment. */
struct reading {
    uint64_t figures[FIGURES];
    uint64_t open_ticks;
    bool running;
};

/* Measured visits are kept in ticks and added ones in nanoseconds, so that neither is rounded. All
 * zero means no visit: the minima are stored plus one. */
struct extremes {
    uint64_t min_ticks, max_ticks, min_ns, max_ns;
};

/* Figures only ever grow. A reset and the trace each keep what they need to subtract. Under the
 * engine's lock. */
struct views {
    struct reading at_reset;
    struct extremes since_reset, traced; /* of the visits before the thread's latest sync */
    uint64_t seen[FIGURE_COUNTERS], kept[FIGURE_COUNTERS]; /* kept: outside pauses */
    uint64_t kept_when_sent[FIGURE_COUNTERS];
    bool kept_open;
    struct region_total_record sent;
};

/* What a plain visit of a node does not touch. */
struct node_rest {
    const struct timers *timers;
    struct node *namesake; /* the next in its name's list */
    uint32_t index;        /* among its thread's nodes, from 1 */
    bool excludes;         /* its open visit is left out of its parent's total */
    _Atomic bool interval;
    _Atomic uint64_t recursions, operations, bytes;
    _Atomic uint64_t added_ns, latest_ns, min_ns, max_ns;
    uint64_t count_at_add; /* the node's count after the latest added time */
    size_t counted;        /* how many counters its open visit has read */
    int markers;           /* that its open visit has started */
    int64_t counters_at_begin[ENGINE_MAX_COUNTERS];
    _Atomic uint64_t counters[ENGINE_MAX_COUNTERS];
    struct views views;
};

/* One path of one thread. Nodes are small and lie side by side, so that a thousand of them are
 * nearly as fast as one. */
struct node {
    /* Its bare name in `key` and `tail`, with a bit for each byte up to the terminator. */
    _Alignas(64) char key[KEY_SIZE];
    uint32_t key_mask;
    _Atomic uint32_t level; /* begins less ends */
    struct node *parent;
    struct node *first, *following; /* begun last time after its begin, and after its end */
    struct watch total, self;
    _Atomic uint64_t ended_ticks; /* total.ticks at the latest end */
    _Atomic uint64_t count;
    uint64_t begin_ticks;
    /* Since the thread's latest sync. The latest visit can still be extended, so it stays out of
     * the extremes until the next one. */
    _Atomic uint64_t latest_ticks, min_ticks, max_ticks;
    /* Its name as it was last begun: without prefix and suffix, and what stands for those. */
    const struct clprof_name *bare, *affix;
    size_t bare_size;
    uint32_t spans;     /* sent to the tracer */
    uint32_t tail_mask; /* 0 for a name that is too long */
    _Atomic uint32_t trace_id;
    uint32_t depth;
    struct clprof_name *name;
    _Alignas(16) char tail[KEY_SIZE];
    struct node *_Atomic next; /* of the thread, in order of creation */
    struct node_rest *rest;
};

#endif
