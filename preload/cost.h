/* What the tracer costs the program's threads. Its usual work is timed on a sample of the calls.
 * Rare and long work, which a sample would miss, is timed whenever it happens, as a span. */
#ifndef CLPROF_PRELOAD_COST_H
#define CLPROF_PRELOAD_COST_H

#include "preload/thread.h"
#include "timers/clock.h"

enum {
    COST_ALL_CALLS = 1024, /* a thread's first */
    COST_STRIDE = 127,     /* after those; a prime seldom falls in step with the program's loops */
    /* A sampled call that took longer was preempted or did something for the first time, and does
     * not stand for the calls around it. About 0.1 ms. */
    COST_MAX_SAMPLE_TICKS = 1 << 18,
};

/* How many calls the one with this number stands for; 0 when it is not in the sample. */
static inline uint8_t cost_weight(uint64_t call) {
    return call < COST_ALL_CALLS ? 1 : call % COST_STRIDE ? 0 : COST_STRIDE;
}

/* Ticks on a clock that leaves out the thread's spans, so that nothing is counted twice. */
static inline uint64_t cost_clock(const struct thread *thread) {
    return clock_ticks() - counter_read(&thread->cost.span_ticks);
}

static inline void cost_add_sample(struct thread *thread, uint64_t ticks, uint8_t weight) {
    if ((int64_t)ticks <= 0) return;
    counter_add(&thread->cost.sampled_ticks,
                ticks < COST_MAX_SAMPLE_TICKS ? ticks * weight : ticks);
}

/* `start` is from cost_clock(). Returns the span's ticks. */
static inline uint64_t cost_end_span(struct thread *thread, uint64_t start) {
    int64_t ticks = (int64_t)(cost_clock(thread) - start);
    if (ticks <= 0) return 0;
    counter_add(&thread->cost.span_ticks, (uint64_t)ticks);
    return (uint64_t)ticks;
}

/* The sum for all threads but the caller, which is the collector. */
static inline uint64_t cost_of_others_ticks(void) {
    uint64_t ticks = 0;
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        if (thread != local.thread)
            ticks +=
                counter_read(&thread->cost.sampled_ticks) + counter_read(&thread->cost.span_ticks);
    return ticks;
}

#endif
