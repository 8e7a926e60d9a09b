/* The hooks of the calls that wait for commands. Each reads the events that have finished. */
#pragma once

#include "preload/opencl/api.h"

/* `queue` may be NULL. */
void waited_for_queue(struct opencl_call *c, struct queue *queue);
void waited_for_events(struct opencl_call *c, cl_int status, cl_uint count, const cl_event *events);

/* For a query that has given the event's execution status. That need not be aligned. */
void polled_event(struct opencl_call *c, struct function *function, cl_event event,
                  const void *status_at);
