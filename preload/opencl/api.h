/* One call of an OpenCL function, as its wrapper and the hooks in table.h see it. */
#pragma once

#include "preload/opencl/queues.h"

struct ndrange {
    cl_uint dimensions;
    const size_t *global, *local, *offset;
};

struct opencl_call {
    struct call call;
    const struct dispatch *next; /* for the tracer's own queries */
    void *real;                  /* see real_function() */
    uint16_t token;

    /* The fields of a CALL record, which are 0 unless a hook sets them. */
    uint32_t queue_id;
    uint64_t value;

    uint64_t last_number; /* of clFinish: its queue's, as it began */

    /* Of an enqueue. With COMMAND_UNTIMED as the command's state, it gets no event of ours. */
    cl_command_queue queue_handle;
    struct queue *queue;
    struct command command;
    cl_event *event;         /* where the driver is to store it */
    cl_event overwritten;    /* what was there, if that is in the wait list */
    cl_kernel kernel;        /* to ask about, if the site is new */
    uint32_t pixel_bytes;    /* of the image that it touches, if that is known */
    struct capture *capture; /* of a launch, or NULL */
};

/* The function that the program's call goes on to, which must be called at once. */
static inline void *real_function(const struct opencl_call *c) {
    set_token(c->token);
    return c->real;
}
