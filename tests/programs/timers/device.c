/* The OpenCL side of device.f90. */
#include "common.h"

static struct setup cl;
static cl_command_queue queue;

cl_mem device_open(void) {
    cl = setup_open(TICK_SOURCE);
    queue = setup_queue(&cl, CL_QUEUE_PROFILING_ENABLE);
    return cl.buffer;
}

cl_event device_step(void) {
    int value = 0;
    cl_event event = NULL;
    LAUNCH(queue, setup_kernel(&cl, "tick"), 1, &event);
    CHECK(clEnqueueReadBuffer(queue, cl.buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    return event;
}
