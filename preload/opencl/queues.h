/* The host queues of the process. Any thread may call. */
#pragma once

#include "preload/core/sampling.h"
#include "preload/opencl/devices.h"
#include "preload/opencl/handles.h"

/* A command that has been enqueued, but not yet recorded. */
struct command {
    cl_event event;
    struct site *site;
    struct enqueued record; /* its state is the one to record if it completes */
};

/* A queue's commands whose events have yet to be read: see pending.h. All zero is empty. */
struct pending {
    _Alignas(CACHE_LINE) struct lock lock; /* never held while calling the driver */
    struct command *commands;              /* a circular buffer */
    uint32_t first;
    _Atomic uint32_t count, capacity; /* may be read without the lock */
    _Atomic uint64_t last_number;     /* given to any command of the queue, pending or not */

    _Atomic uint64_t over_number; /* the commands up to this one are known to be over */
    _Atomic uint32_t waiters;     /* threads in clFinish or a blocking enqueue */
    uint32_t listed_round;        /* see pending_list() */

    struct lock reading; /* held by the one thread that asks the driver and takes commands out */
    struct this_thread *_Atomic reader;
    _Atomic uint64_t
        timed_out_ns; /* the longest that a thread has waited for this reader in vain */
};

/* It outlives the program's last release, because commands can finish later, and their events still
 * name the queue. It is never freed, but reused: when the driver reuses the handle, or when enough
 * others have been retired after it. */
struct queue {
    struct queue *next;              /* in the list of all; constant */
    struct queue *_Atomic next_busy; /* still leads into that list after the queue has left it */
    struct queue *previous_busy, *next_retired;
    bool is_retired;
    _Atomic uint32_t references; /* the program's, and its command buffers' */
    cl_command_queue handle;
    const struct dispatch *dispatch;
    cl_context _Atomic context;
    cl_device_id device_handle;
    struct device device;
    _Atomic uint32_t id; /* see queue_id() */
    atomic_bool out_of_order;
    atomic_bool profiled;         /* by the driver */
    atomic_bool profiling_hidden; /* it is profiled, although the program did not ask for that */

    /* The program's own property list, where the driver got another. */
    bool list_replaced;
    size_t list_size;
    cl_queue_properties *list;

    struct timing_cost timing_cost;
    struct pending pending;
};

/* Any thread may walk these lists. The busy queues are those with space for pending commands; a
 * walk misses none that stays busy, but can meet one twice. */
INTERNAL struct queue *_Atomic queues, *_Atomic busy_queues;
#define FOR_EACH_BUSY(queue)                                                                       \
    for (struct queue *queue = busy_queues; queue; queue = queue->next_busy)

void queue_set_busy(struct queue *queue, bool busy);

/* A handle that is not found may be that of a retired queue, whose events the program has kept. */
INTERNAL atomic_bool queues_any_forgotten;

static inline struct queue *queues_find(cl_command_queue handle) {
    return handles_find(HANDLE_QUEUE, handle);
}

static inline cl_command_queue queue_handle_of(const struct dispatch *next, cl_event event) {
    return QUERY_VALUE(cl_command_queue, next, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
}

/* For a queue that has just been made with these properties. NULL when out of memory. */
struct queue *queues_add(const struct dispatch *next, cl_command_queue handle, cl_context context,
                         cl_device_id device, cl_command_queue_properties properties);

/* The same for one whose creation was not seen, but that a call has shown to be valid. */
struct queue *queues_adopt(const struct dispatch *next, cl_command_queue handle);

/* Both take NULL. A release must be counted before the driver can reuse the handle. */
void queue_retain(struct queue *queue);
void queue_release(struct queue *queue);

/* Lets the queue be reused, if it has been released and is not busy. */
void queue_retire(struct queue *queue);

/* The child's trace gives each queue a new id. None is busy there. */
void queues_after_fork(void);

uint32_t queue_define(struct queue *queue);

/* The id of its definition, or 0 for NULL. A forked child defines the queues that it uses anew. */
static inline uint32_t queue_id(struct queue *queue) {
    /* The definition has been queued by now. Pairs with the store in queue_define(). */
    uint32_t id = queue ? atomic_load_explicit(&queue->id, memory_order_acquire) : 0;
    return id || !queue ? id : queue_define(queue);
}

static inline bool queue_is_idle(const struct queue *queue) {
    return !queue->pending.count && !queue->pending.reading.taken;
}
