/* A queue's commands whose events have yet to be read. They belong to the queue and not to a
 * thread, since any thread may wait for them. The tracer owns one reference to each event. */
#pragma once

#include "preload/opencl/queues.h"

/* Capacities count commands, each of which also pins an event of some hundred bytes in the driver.
 * The limits are for all queues of the process: above the soft one, a full list is read before it
 * grows and an empty one keeps nothing. */
enum { PENDING_SOFT_LIMIT = 4096, PENDING_HARD_LIMIT = 96 * 1024 };
INTERNAL _Atomic uint32_t pending_total_capacity;

/* How long to wait for a lock whose holder may be stuck, in a driver or below a signal handler. */
#define PENDING_TIMEOUT_NS MILLISECONDS(100)

/* Ask before giving a command an event. */
static inline bool pending_has_space(const struct pending *pending) {
    return RELAXED_LOAD(pending->count) < RELAXED_LOAD(pending->capacity);
}

static inline bool pending_may_grow(const struct pending *pending) {
    return !pending->capacity || pending_total_capacity + pending->capacity <= PENDING_HARD_LIMIT;
}

/* For the holder of the list's lock. */
static inline struct command *pending_at(const struct pending *pending, uint32_t index) {
    return &pending->commands[(pending->first + index) & (RELAXED_LOAD(pending->capacity) - 1)];
}

/* Returns false when the process holds too many commands already. */
bool pending_grow_if_full(struct queue *queue);

/* Also retires a queue that has been released. */
void pending_shrink_if_empty(struct queue *queue);

/* Gives the command the queue's next number, unless it has one, and adds it to the list. Returns
 * false when out of memory, or when another thread has taken the last space. */
bool pending_add(struct queue *queue, struct command *command);

/* The queue's next number. It can be given back only until another has been taken. */
uint64_t pending_take_number(struct pending *pending);
void pending_give_back_number(struct pending *pending, uint64_t number);

/* Of threads that race here, the loser's commands stay pending until a later wait. */
static inline void pending_set_over(struct pending *pending, uint64_t number) {
    if (number > RELAXED_LOAD(pending->over_number)) RELAXED_STORE(pending->over_number, number);
}

/* For all queues, as in struct backend. */
void pending_list(void (*emit)(const struct pending_record *row));
void pending_after_fork(void);
