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
    uint64_t last_number;             /* given to any command of the queue, pending or not */

    struct lock reading; /* held by the one thread that asks the driver and takes commands out */
    struct this_thread *_Atomic reader;
    _Atomic uint64_t
        timed_out_ns; /* the longest that a thread has waited for this reader in vain */
};

/* It is never freed, because commands can finish after the program's last release, and their events
 * still name the queue. It is reused when the driver reuses the handle. */
struct queue {
    struct queue *next; /* in the list of all */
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

/* Newest first. Any thread may walk the list: new_queue() publishes each here. */
INTERNAL struct queue *_Atomic queues;

static inline struct queue *queues_find(cl_command_queue handle) {
    return handles_find(HANDLE_QUEUE, handle);
}

static inline struct queue *queue_of_event(const struct dispatch *next, cl_event event) {
    return queues_find(
        QUERY_VALUE(cl_command_queue, next, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE));
}

/* For a queue that has just been made with these properties. NULL when out of memory. */
struct queue *queues_add(const struct dispatch *next, cl_command_queue handle, cl_context context,
                         cl_device_id device, cl_command_queue_properties properties);

/* The same for one whose creation was not seen, but that a call has shown to be valid. */
struct queue *queues_adopt(const struct dispatch *next, cl_command_queue handle);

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
