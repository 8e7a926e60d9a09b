/* The steps of a clEnqueue* call:
 *
 *     if (!enqueue_begin(&e, entry, function, op, queue)) return real(..., event);
 *     status = real(..., enqueue_forward(&e, event, blocking));
 *     if (enqueue_returned(&e, status)) ... fill in e.call.site and e.bytes ...
 *     enqueue_end(&e, status); */
#ifndef CLPROF_PRELOAD_OPENCL_ENQUEUE_H
#define CLPROF_PRELOAD_OPENCL_ENQUEUE_H

#include "preload/opencl/api.h"
#include "preload/opencl/queues.h"

struct enqueue {
    struct call call;
    const struct opencl_route *route;
    cl_command_queue handle;
    struct queue *queue;
    uint32_t state; /* as in struct command; with COMMAND_UNTIMED it gets no event of ours */
    cl_event own_event, *event;
    cl_kernel kernel; /* to ask about, if the site is new */
    uint64_t bytes;
};

static inline bool enqueue_begin(struct enqueue *e, const struct entry *entry,
                                 enum function function, enum op op, cl_command_queue handle) {
    if (!recorded_begin(&e->call, entry, function, op)) return false;
    struct queue *queue = queues_find(handle);
    e->route = entry->route;
    e->handle = handle;
    e->queue = queue;
    e->own_event = NULL;
    e->kernel = NULL;
    e->bytes = 0;
    e->call.site.device = queue ? queue->device_id : 0;
    bool can_time = queue && e->call.recorded && tracer.settings.device &&
                    atomic_load_explicit(&queue->profiled, memory_order_relaxed);
    e->state = can_time ? COMMAND_DONE : COMMAND_UNTIMED;
    return true;
}

/* Returns the event parameter to pass: the program's own, if it gave one. */
static inline cl_event *enqueue_forward(struct enqueue *e, cl_event *event, bool blocking) {
    if (e->state != COMMAND_UNTIMED && !pending_has_room(&e->queue->pending) &&
        !pending_make_room(e->queue))
        e->state = COMMAND_UNTIMED;
    e->event = event || e->state == COMMAND_UNTIMED ? event : &e->own_event;
    e->call.site.blocking = blocking;
    if (blocking)
        call_forward_blocking(&e->call);
    else
        call_forward(&e->call);
    return e->event;
}

/* True when the call succeeded, so that its arguments are safe to look at. */
static inline bool enqueue_returned(struct enqueue *e, cl_int status) {
    call_returned(&e->call);
    return status == CL_SUCCESS;
}

void enqueue_end(struct enqueue *e, cl_int status);

#endif
