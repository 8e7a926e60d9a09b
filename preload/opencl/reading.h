/* Reads the events of pending commands, and records those that are over. It adds no wait for the
 * device and no flush. A status query of an unfinished command is a flush on AMD's and Intel's GPU
 * drivers, so commands are asked for their END. One that has none may have failed, or the driver
 * may give it no stamps; it is asked for its status once something else shows that it is over. */
#pragma once

#include "preload/opencl/pending.h"

enum read_reason {
    READ_AFTER_WAIT, /* or at a release */
    READ_BY_ENQUEUE, /* the list is full, or a duration is wanted */
    READ_AT_LIMIT,   /* by an enqueue, when the list may not grow */
    READ_BY_POLLER,
    READ_AT_EXEC, /* by the poller too, and so is the next */
    READ_AT_EXIT, /* allocates and releases nothing */
};

/* Does nothing for NULL. */
void read_queue(struct queue *queue, enum read_reason reason);

/* After that, for events that have been waited for. Only the first must be valid and the queue's.
 * It returns false, having done nothing, if that one has its stamps. */
bool read_without_stamps(struct queue *queue, const cl_event *events, cl_uint count);

/* For a list that is full. Returns false when the process holds too many commands already. */
bool read_to_make_space(struct queue *queue);

/* Before the release of a context, which its events would keep alive. */
void read_context(cl_context context);

/* As `poll` in struct backend. */
void read_all(enum process_end end);
