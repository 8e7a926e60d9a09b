/* Turns the rings' records into chunks for the writer. They go into totals instead while the
 * timeline is over its budget or writes are blocked. All but the first function are for the holder
 * of the stream's lock. */
#pragma once

#include "preload/output/ring.h"

/* Returns false when the time has run out. */
bool stream_lock(uint64_t timeout_ns);
void stream_unlock(void);

void stream_drain(struct ring *ring);

/* Appends a record, whatever the budget. Its times must be in nanoseconds. */
void stream_add(const struct record *record);

/* Sends all that was added to the writer, after the definitions that it needs. */
void stream_flush(void);

/* Whether records go into the timeline, or why not. Notices when writes go through again. */
enum timeline_state stream_state(void);

/* How many records have been added so far. */
uint64_t stream_count(void);

uint64_t stream_ns(uint64_t ticks);

enum stream_phase {
    STREAM_OPEN,
    STREAM_EXITING, /* nothing may be freed */
    STREAM_CLOSED,  /* nothing is sent, so that the process does not end in the middle of a write */
};

void stream_set_phase(enum stream_phase phase);

void stream_after_fork(void);
