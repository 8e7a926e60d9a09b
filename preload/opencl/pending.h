/* A queue's commands whose events have yet to be read. They belong to the queue and not to a
 * thread, since any thread may wait for them. The tracer owns one reference to each event. */
#ifndef CLPROF_PRELOAD_OPENCL_PENDING_H
#define CLPROF_PRELOAD_OPENCL_PENDING_H

#include "preload/opencl/route.h"
#include "preload/site.h"

struct queue;

struct command {
    cl_event event;
    struct site *site;
    uint64_t enter_ticks, return_ticks, bytes;
    uint32_t thread;
    uint32_t state; /* to record once it is done: COMMAND_DONE, or COMMAND_SAMPLED with its odds */
};

/* All zero is empty. */
struct pending {
    _Alignas(CACHE_LINE) struct lock lock; /* for the list; never held while calling the driver */
    struct command *commands;              /* circular */
    uint32_t first;
    _Atomic uint32_t count, capacity; /* anyone may peek */

    struct lock reading; /* held by the one thread that asks the driver and takes commands out */
    struct thread_local *_Atomic reader;
    _Atomic uint64_t waited_in_vain_ns; /* the longest that another thread has, for this reader */
};

enum read_reason {
    READ_AFTER_WAIT, /* or at a release */
    READ_BRIEFLY,    /* by an enqueue: the list is full, or a duration is wanted */
    READ_AT_LIMIT,   /* the same, when the list may not grow */
    READ_ON_TICK,    /* by the collector */
    READ_LAST,       /* the same, but releases nothing */
};

/* Records the commands that have finished. Adds no flush and no wait for the device. */
void pending_read(struct queue *queue, enum read_reason reason);

/* For a list that is full. False when the process holds too many commands already. */
bool pending_make_room(struct queue *queue);

/* Ask before giving a command an event. */
static inline bool pending_has_room(const struct pending *pending) {
    return atomic_load_explicit(&pending->count, memory_order_relaxed) <
           atomic_load_explicit(&pending->capacity, memory_order_relaxed);
}

/* False when out of memory, or when another thread has taken the last room. */
bool pending_add(struct pending *pending, const struct command *command);

/* Puts a command in the calling thread's ring. `stamps` is NULL when it has none. */
void command_record(const struct command *command, uint32_t queue, cl_int error,
                    const struct stamps *stamps);

static inline bool pending_is_idle(const struct pending *pending) {
    return !pending->count && !pending->reading.taken;
}

/* Gives back the room of a list that is empty. */
void pending_trim(struct pending *pending);

void pending_list(struct pending *pending, uint32_t queue,
                  void (*list)(const struct pending_record *row));
void pending_forget(struct pending *pending); /* in a forked child */

#endif
