/* Starts and stops a visit on the calling thread, while other threads may be reading its figures.
 * `ticks` reads the clock, and both return what it gave. */
#ifndef CLPROF_TIMERS_STOPWATCH_H
#define CLPROF_TIMERS_STOPWATCH_H

#include "format/inline.h"
#include "timers/threads.h"

/* A watch is halted before the clock is read, and gets its ticks afterwards. A reader takes the
 * time, then `ticks`, then `since`, so it can miss a stretch but never counts one too many. */
static inline uint64_t watch_halt(struct watch *watch) {
    uint64_t since = GET(watch->since);
    PUT(watch->since, 0);
    return since;
}

static inline uint64_t watch_read(const struct watch *watch, uint64_t now) {
    uint64_t ticks = GET(watch->ticks), since = GET(watch->since);
    return ticks + (since && now > since ? now - since : 0);
}

/* `node` is a child of the current region. */
ALWAYS_INLINE uint64_t stopwatch_start(struct timers *timers, struct node *node,
                                       uint64_t (*ticks)(void)) {
    struct node *parent = timers->current;
    uint64_t since = watch_halt(&parent->self), now = ticks();
    ADD(parent->self.ticks, now - since);
    PUT(node->level, 1);
    PUT(node->total.since, now);
    PUT(node->self.since, now);
    node->begin_ticks = now;
    timers->current = node;
    timers->guess = &node->first;
    return now;
}

static inline void stopwatch_next_visit(struct node *node, uint64_t ticks) {
    uint64_t previous = GET(node->latest_ticks); /* NO_VISIT: highest unsigned, and -1 signed */
    if (UNLIKELY(previous < GET(node->min_ticks))) PUT(node->min_ticks, previous);
    if (UNLIKELY((int64_t)previous > (int64_t)GET(node->max_ticks))) PUT(node->max_ticks, previous);
    PUT(node->latest_ticks, ticks);
}

/* `node` is the current region. */
ALWAYS_INLINE uint64_t stopwatch_stop(struct timers *timers, struct node *node,
                                      uint64_t (*ticks)(void)) {
    uint64_t total_since = watch_halt(&node->total), self_since = watch_halt(&node->self);
    uint64_t now = ticks(), total = GET(node->total.ticks) + (now - total_since);
    PUT(node->total.ticks, total);
    ADD(node->self.ticks, now - self_since);
    stopwatch_next_visit(node, total - GET(node->ended_ticks));
    PUT(node->ended_ticks, total);
    PUT(node->level, 0);
    ADD(node->count, 1);
    PUT(node->parent->self.since, now);
    timers->current = node->parent;
    timers->guess = &node->following;
    return now;
}

#endif
