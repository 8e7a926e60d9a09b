/* The host queues of the process. Any thread may call. */
#ifndef CLPROF_PRELOAD_OPENCL_QUEUES_H
#define CLPROF_PRELOAD_OPENCL_QUEUES_H

#include "preload/opencl/handles.h"
#include "preload/opencl/mean.h"
#include "preload/opencl/pending.h"

/* Is never freed, and outlives the program's last release: commands can finish after that, and
 * their events still name the queue. It is reused when the driver reuses the handle. */
struct queue {
    struct queue *next; /* in the list of all */
    const struct opencl_route *route;
    cl_context _Atomic context;
    cl_device_id device;
    _Atomic uint32_t id;
    uint32_t device_id;
    bool on_cpu;
    bool always_stamps; /* the driver gives stamps whether or not profiling is on */
    atomic_bool out_of_order;
    atomic_bool profiled; /* by the driver */
    atomic_bool hidden;   /* profiled, although the program did not ask for it */

    /* The program's own property list, where the driver got another. */
    bool list_replaced;
    size_t list_size;
    cl_queue_properties *list;

    struct mean read_ticks; /* what it costs to read and release an event; see sampling.h */
    struct pending pending;
};

/* Whether any queue has ever been hidden. */
INTERNAL atomic_bool queues_hide;

static inline struct queue *queues_find(cl_command_queue handle) {
    return handles_find(HANDLE_QUEUE, handle);
}

/* For a queue that has just been made with these properties, or that a call has shown to be valid
 * although its making was not seen. NULL when out of memory. */
struct queue *queues_add(const struct opencl_route *route, cl_command_queue handle,
                         cl_context context, cl_device_id device,
                         cl_command_queue_properties properties);
struct queue *queues_adopt(const struct opencl_route *route, cl_command_queue handle);

uint32_t queue_define(struct queue *queue);

/* 0 for NULL. */
static inline uint32_t queue_id(struct queue *queue) {
    uint32_t id = queue ? atomic_load_explicit(&queue->id, memory_order_acquire) : 0;
    return id || !queue ? id : queue_define(queue);
}

/* The function of this name behind the tracer, whose calls are not recorded and see the stamps of a
 * hidden queue. NULL for an unknown name, and before there is a queue. */
void *opencl_below(const char *name);

/* Reads the finished commands of a context's queues. */
void queues_read_context(cl_context context);

/* The same for all, from the collector. The last poll releases no event. */
void queues_poll(bool last);

/* Times are in ticks. `list` runs under a queue's lock. */
void queues_list_pending(void (*list)(const struct pending_record *row));

void queues_forget(void); /* in a forked child */

#endif
