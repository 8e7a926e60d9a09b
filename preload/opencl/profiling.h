/* Turns on CL_QUEUE_PROFILING_ENABLE for every host queue, and hides that from the program. The
 * hiding must go on in calls that are not traced. */
#pragma once

#include "preload/opencl/api.h"

/* What the program has asked for, by any of the three functions that create a queue. */
struct queue_request {
    cl_context context;
    cl_device_id device;
    bool takes_list; /* the function has `list` as its parameter, and not `flags` */
    cl_command_queue_properties flags;
    const cl_queue_properties *list;

    /* Copies of the list with and without the flag, if it is to be forced on. */
    cl_queue_properties *forced_list, *own_list;
    bool forced;
};

/* The steps of creating a queue. A call that is not traced has only the second. */
void profiling_force(struct queue_request *request);
cl_command_queue profiling_create_queue(const struct opencl_call *c, struct queue_request *request,
                                        cl_int *errcode);
void profiling_queue_created(struct opencl_call *c, struct queue_request *request,
                             cl_command_queue handle);

/* These take the place of clGetCommandQueueInfo and clSetCommandQueueProperty. */
cl_int profiling_get_queue_info(const struct dispatch *next, cl_command_queue handle,
                                cl_command_queue_info name, size_t capacity, void *value,
                                size_t *size_out);
cl_int profiling_set_queue_property(const struct dispatch *next, cl_command_queue handle,
                                    cl_command_queue_properties flags, cl_bool enable,
                                    cl_command_queue_properties *old);

/* Whether the program would have got no stamps for this event without the tracer. */
bool profiling_hides_stamps(const struct dispatch *next, cl_event event);
