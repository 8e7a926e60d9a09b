/* The plain begin and end: a predicted child, or the current region, with no setting in the way.
 * For the timers of the calling thread. */
#ifndef CLPROF_TIMERS_PLAIN_H
#define CLPROF_TIMERS_PLAIN_H

#include "timers/clock.h"
#include "timers/parts.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* A watch is halted before the clock is read, and gets its ticks afterwards. A reader takes the
 * time, then `ticks`, then `since`, so it can miss a stretch but never counts one too many. */
static inline uint64_t watch_halt(struct watch *watch) {
    uint64_t since = GET(watch->since);
    PUT(watch->since, 0);
    return since;
}

static inline bool plain(const struct timers *timers) {
    return timers && timers->plain_version == GET(engine_version);
}

/* Programs repeat themselves, so a begin is first compared with the one that came here before. */
static inline struct node *plain_guess(const struct timers *timers) {
    if (UNLIKELY(!plain(timers))) return NULL;
    struct node *node = *timers->guess;
    return node && (int)node->depth <= timers->settings.values[ENGINE_DEPTH_LIMIT] ? node : NULL;
}

static inline struct node *plain_current(const struct timers *timers) {
    if (UNLIKELY(!plain(timers))) return NULL;
    struct node *node = timers->current;
    return GET(node->level) == 1 && !node->excludes ? node : NULL;
}

/* `node` is a child of the current region. */
static inline uint64_t plain_start(struct timers *timers, struct node *node) {
    struct node *parent = timers->current;
    uint64_t since = watch_halt(&parent->self), now = clock_ticks();
    ADD(parent->self.ticks, now - since);
    PUT(node->level, 1);
    PUT(node->total.since, now);
    PUT(node->self.since, now);
    node->begin_ticks = now;
    timers->current = node;
    timers->guess = &node->first;
    return now;
}

static inline void plain_next_visit(struct node *node, uint64_t ticks) {
    uint64_t previous = GET(node->latest_ticks);
    if (UNLIKELY(previous < GET(node->min_ticks))) PUT(node->min_ticks, previous);
    if (UNLIKELY(previous + 1 > GET(node->max_ticks) + 1)) PUT(node->max_ticks, previous);
    PUT(node->latest_ticks, ticks);
}

/* `node` is the current region. */
static inline uint64_t plain_stop(struct timers *timers, struct node *node) {
    uint64_t total_since = watch_halt(&node->total), self_since = watch_halt(&node->self);
    uint64_t now = clock_ticks(), total = GET(node->total.ticks) + (now - total_since);
    PUT(node->total.ticks, total);
    ADD(node->self.ticks, now - self_since);
    plain_next_visit(node, total - GET(node->ended_ticks));
    PUT(node->ended_ticks, total);
    PUT(node->level, 0);
    ADD(node->count, 1);
    PUT(node->parent->self.since, now);
    timers->current = node->parent;
    timers->guess = &node->following;
    if (UNLIKELY(timers->traced && node->spans < MAX_SPANS_OF_PATH))
        engine_span(node, node->begin_ticks, now);
    return now;
}

#endif
