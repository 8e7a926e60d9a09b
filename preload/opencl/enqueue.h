/* The steps of a clEnqueue* call, in their order. Only a kernel's launch has the launch_ steps. */
#pragma once

#include "preload/opencl/events.h"
#include "preload/opencl/kernels.h"
#include "preload/opencl/reading.h"
#include "preload/opencl/watch.h"

ALWAYS_INLINE void enqueue_begin(struct opencl_call *c, cl_command_queue handle) {
    struct queue *queue = queues_find(handle);
    bool can_time =
        queue && c->call.recorded && tracer.settings.device && RELAXED_LOAD(queue->profiled);
    c->queue_handle = handle;
    c->queue = queue;
    c->command.event = NULL;
    c->command.record.state = can_time ? COMMAND_DONE : COMMAND_UNTIMED;
    c->command.record.number = c->command.record.bytes = 0;
    c->kernel = NULL;
    c->call.site.device = queue ? queue->device.id : 0;
}

void launch_choose_timing(struct opencl_call *c, struct ndrange range);

/* An event that the program asks for is paid for anyway, so that launch is always timed. */
ALWAYS_INLINE void launch_begin(struct opencl_call *c, cl_kernel kernel, struct ndrange range,
                                const cl_event *event) {
    c->call.site.kernel = kernel_id(kernel);
    if (tracer.settings.overhead_permille && !event) launch_choose_timing(c, range);
}

/* The hook gets copies, so that the parameters can stay in registers. */
ALWAYS_INLINE void launch_capture(struct opencl_call *c, cl_kernel kernel, struct ndrange range,
                                  cl_uint *wait_count, const cl_event **waits, cl_event **event) {
    if (__builtin_expect(!capture_hooks, 1)) return;
    struct launch launch = {kernel, range, *wait_count, *waits, *event};
    capture_hooks->before_launch(c, &launch);
    *wait_count = launch.wait_count;
    *waits = launch.waits;
    *event = launch.event;
}

/* Returns the event parameter to pass on, which is the program's own if it gave one. */
ALWAYS_INLINE cl_event *enqueue_prepare(struct opencl_call *c, cl_event *event) {
    struct enqueued *command = &c->command.record;
    if (command->state != COMMAND_UNTIMED && !pending_has_space(&c->queue->pending) &&
        !read_to_make_space(c->queue))
        command->state = COMMAND_UNTIMED;
    /* A command gets its number once the driver has accepted it. But a blocking one must have it
     * now, to come before those that other threads and callbacks enqueue while it waits. */
    if (c->call.site.blocking && c->queue) {
        command->number = pending_take_number(&c->queue->pending);
        c->queue->pending.waiters++;
    } else if (c->call.site.blocking) {
        watch_begin(c->queue_handle);
    }
    return c->event = event || command->state == COMMAND_UNTIMED ? event : &c->command.event;
}

ALWAYS_INLINE void set_work_size(struct site_record *site, struct ndrange range) {
    if (range.dimensions > 3) return;
    site->dimensions = range.dimensions;
    for (cl_uint i = 0; i < range.dimensions; i++) {
        site->global[i] = range.global ? range.global[i] : 0;
        site->local[i] = range.local ? range.local[i] : 0;
    }
}

ALWAYS_INLINE void launch_accepted(struct opencl_call *c, cl_kernel kernel, struct ndrange range) {
    if (!c->call.site.kernel) c->call.site.kernel = kernel_add(c, kernel);
    c->kernel = kernel;
    set_work_size(&c->call.site, range);
}

void enqueue_end(struct opencl_call *c, cl_int status);
