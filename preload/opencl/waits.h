/* The hooks of the calls that wait for commands, and of a queue's release. Each reads the events
 * that have finished. */
#pragma once

#include "preload/opencl/api.h"

/* Around clFinish. */
static inline void finish_begin(struct opencl_call *c, cl_command_queue handle) {
    if (!(c->queue = queues_find(handle))) return;
    c->last_number = RELAXED_LOAD(c->queue->pending.last_number);
    c->queue->pending.waiters++;
}

void finish_end(struct opencl_call *c);

/* Around clWaitForEvents. */
void wait_begin(cl_uint count, const cl_event *events);
void wait_end(struct opencl_call *c, cl_int status, cl_uint count, const cl_event *events);

/* After a query of a watched event's execution status. That need not be aligned. */
void poll_end(struct opencl_call *c, struct function *function, cl_event event, cl_int error,
              const void *status_at);

/* Around clReleaseCommandQueue, which flushes and may wait. */
void queue_release_begin(struct opencl_call *c, cl_command_queue handle);
void queue_release_end(struct opencl_call *c);
