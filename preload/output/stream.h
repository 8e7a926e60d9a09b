/* Turns the rings' events into chunks for the writer, or into totals when the timeline is over its
 * budget or writes have stalled. All but the first function are for the holder of the lock. */
#ifndef CLPROF_PRELOAD_OUTPUT_STREAM_H
#define CLPROF_PRELOAD_OUTPUT_STREAM_H

#include "format/records.h"

/* False when the time ran out. */
bool stream_lock(uint64_t limit_ns);
void stream_unlock(void);

/* Empties every thread's ring. */
void stream_drain(void);

/* Appends a record, whatever the budget. Its times must be in nanoseconds. */
void stream_add(const struct record *record);

/* Sends all that was added to the writer, after the definitions that it needs. */
void stream_flush(void);

/* TIMELINE_ON, TIMELINE_OVER_BUDGET or TIMELINE_STALLED. Ends a stall that is over. */
enum timeline_state stream_state(void);

/* How many records have been added so far. */
uint64_t stream_count(void);

uint64_t stream_ns(uint64_t ticks);

enum stream_phase {
    STREAM_RUNNING,
    STREAM_ENDING,
    /* Events go to totals and nothing is sent, so that the end does not come in mid-write. */
    STREAM_CLOSED,
};

void stream_set_phase(enum stream_phase phase);

void stream_forget(void); /* in a forked child */

#endif
