/* Starts and stops a visit of a node on the calling thread, while other threads may be reading its
 * figures. regions.c decides which node a name means. */
#pragma once

#include "format/inline.h"
#include "timers/clock.h"
#include "timers/tools.h"
#include "timers/traced.h"

/* ---- The stopwatches alone, which is all that the fast path needs. `ticks` reads the clock. ----
 */

/* A stopwatch is halted before the clock is read, and gets its ticks afterwards, so that a reader
 * never counts a stretch twice. Pairs with stopwatch_read() in figures.c. */
static inline uint64_t stopwatch_halt(struct stopwatch *stopwatch) {
    uint64_t since = GET(stopwatch->since);
    PUT(stopwatch->since, 0);
    return since;
}

/* `node` is a child of the current region. */
ALWAYS_INLINE void visit_start_clocks(struct timers *timers, struct node *node,
                                      uint64_t (*ticks)(void)) {
    struct node *parent = timers->current;
    uint64_t since = stopwatch_halt(&parent->self), now = ticks();
    ADD(parent->self.ticks, now - since);
    PUT(node->level, 1);
    PUT(node->total.since, now);
    PUT(node->self.since, now);
    PUT(node->begin_ticks, now);
    timers->current = node;
    timers->prediction = &node->after_begin;
}

/* Does nothing for NO_VISIT. */
static inline void visit_add_to_extremes(struct recent *recent, uint64_t duration) {
    if (UNLIKELY(duration < GET(recent->min))) PUT(recent->min, duration);
    if (UNLIKELY(duration > GET(recent->max)) && duration != NO_VISIT) PUT(recent->max, duration);
}

/* `node` is the current region. Returns the time. */
ALWAYS_INLINE uint64_t visit_stop_clocks(struct timers *timers, struct node *node,
                                         uint64_t (*ticks)(void)) {
    uint64_t total_since = stopwatch_halt(&node->total), self_since = stopwatch_halt(&node->self);
    uint64_t now = ticks(), total = GET(node->total.ticks) + (now - total_since);
    PUT(node->total.ticks, total);
    ADD(node->self.ticks, now - self_since);
    uint64_t duration = total - GET(node->ended_ticks);
    visit_add_to_extremes(&node->measured, GET(node->measured.latest));
    PUT(node->measured.latest, duration);
    PUT(node->ended_ticks, total);
    PUT(node->level, 0);
    ADD(node->count, 1);
    PUT(node->parent->self.since, now);
    timers->current = node->parent;
    timers->prediction = &node->after_end;
    return now;
}

/* ---- A whole visit, with its counters, its markers and its span. ---- */

/* Opens or closes the fast path. Call after a change in anything that it cannot handle. */
static inline void visit_update_fast_path(struct timers *timers) {
    bool slow = timers->no_fast_path || timers->slow_visits || timers->ignored_begins ||
                timers->depth_limit <= 0 || timers->settings.counter_count ||
                timers->settings.markers;
    timers->fast_version = slow ? 0 : timers->version;
}

/* `node` is a child of the current region. */
ALWAYS_INLINE void visit_start(struct timers *timers, struct node *node, bool excluded) {
    struct node *parent = timers->current;
    bool has_tools = timers->settings.markers || timers->settings.counter_count;
    if (has_tools) engine_tools_begin(timers, node);
    excluded = excluded && parent != &timers->root;
    uint64_t since = excluded ? stopwatch_halt(&parent->total) : 0;
    visit_start_clocks(timers, node, clock_ticks);
    if (!has_tools && !excluded) return;
    if (excluded) ADD(parent->total.ticks, GET(node->begin_ticks) - since);
    node->cold->excluded = excluded;
    timers->slow_visits++;
    timers->fast_version = 0;
}

static inline void visit_end_recursions(struct node *node, uint32_t count) {
    ADD(node->level, -count);
    ADD(node->count, count);
    ADD(node->cold->recursions, count);
}

/* Stops the current region, with all its recursions. Returns the time. */
ALWAYS_INLINE uint64_t visit_stop(struct timers *timers) {
    struct node *node = timers->current;
    uint32_t level = GET(node->level);
    if (level > 1) visit_end_recursions(node, level - 1);
    uint64_t now = visit_stop_clocks(timers, node, clock_ticks);
    bool has_tools = node->cold->markers || node->cold->counter_count;
    if (has_tools || node->cold->excluded) {
        if (node->cold->excluded) PUT(node->parent->total.since, now);
        node->cold->excluded = false;
        if (has_tools) engine_tools_end(timers, node);
        timers->slow_visits--;
        visit_update_fast_path(timers);
    }
    if (engine_wants_span(timers, node)) engine_span(node, GET(node->begin_ticks), now);
    return now;
}
