/* What the timers tell a tracer: region ids, spans, and totals since the previous collection. */
#pragma once

#include "timers/tree.h"

enum { MAX_SPANS_OF_PATH = 10000 }; /* on each thread */

static inline bool engine_wants_span(const struct timers *timers, const struct node *node) {
    return UNLIKELY(timers->traced && node->spans < MAX_SPANS_OF_PATH);
}

/* Puts one visit of the calling thread on the trace's timeline. */
void engine_span(struct node *node, uint64_t begin_ticks, uint64_t end_ticks);

/* As in struct engine. */
void engine_attach(const struct engine_tracer *tracer);
const struct engine_tracer *engine_attached(void);
uint32_t engine_current_region(void);
void engine_trace_paused(bool paused);
void engine_collect(void (*emit)(const struct record *));
void engine_forget_trace(void);
