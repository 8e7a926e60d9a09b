/* A queue's commands whose events have yet to be read. They belong to the queue and not to a
 * thread, since any thread may wait for them. The tracer owns one reference to each event. */
#pragma once

#include "preload/opencl/queues.h"

/* Ask before giving a command an event. */
static inline bool pending_has_space(const struct pending *pending) {
    return RELAXED_LOAD(pending->count) < RELAXED_LOAD(pending->capacity);
}

/* For a list that is full. Returns false when the process holds too many commands already. */
bool pending_make_space(struct queue *queue);

/* Gives the command the queue's next number, unless it has one, and adds it to the list. Returns
 * false when out of memory, or when another thread has taken the last space. */
bool pending_add(struct pending *pending, struct command *command);

/* The queue's next number. It can be given back only until another has been taken. */
uint64_t pending_take_number(struct pending *pending);
void pending_give_back_number(struct pending *pending, uint64_t number);

enum read_reason {
    READ_AFTER_WAIT, /* or at a release */
    READ_BY_ENQUEUE, /* the list is full, or a duration is wanted */
    READ_AT_LIMIT,   /* by an enqueue, when the list may not grow */
    READ_BY_COLLECTOR,
    READ_AT_EXIT, /* by the collector, which then releases nothing */
};

/* Records the commands that have finished. Adds no flush and no wait for the device. Does nothing
 * for NULL. */
void pending_read(struct queue *queue, enum read_reason reason);
void pending_read_context(cl_context context);

/* For all queues, as in struct backend. */
void pending_poll(bool last);
void pending_list(void (*emit)(const struct pending_record *row));
void pending_after_fork(void);
