/* A run with a little of everything that a timeline shows. */
#include "common.h"

#include <unistd.h>

FRAME static void solve(const struct setup *cl, cl_kernel tick) {
    for (int i = 0; i < 10; i++) LAUNCH(cl->queue, tick, 256, NULL); /* @solve */
    CHECK(clFinish(cl->queue));
}

FRAME static void overlap(const struct setup *cl, cl_kernel wide) {
    cl_command_queue queue = setup_queue(cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    usleep(20000);
    for (int i = 0; i < 3; i++) LAUNCH(queue, wide, 64, NULL);
    CHECK(clFinish(queue));
    CHECK(clReleaseCommandQueue(queue));
}

int main(void) {
    static const char data[1000];
    struct setup cl = setup_open("kernel void tick(global int *x) { /* sim_ns=50000 */ }\n"
                                 "kernel void wide(global int *x) { /* sim_ns=100000000 */ }\n");
    cl_kernel tick = setup_kernel(&cl, "tick");
    cl_kernel wide = setup_kernel(&cl, "wide");
    CHECK(clEnqueueWriteBuffer(cl.queue, cl.buffer, 1, 0, sizeof data, data, 0, NULL, NULL));
    solve(&cl, tick);
    overlap(&cl, wide);
    CHECK(clReleaseKernel(tick));
    CHECK(clReleaseKernel(wide));
    setup_close(&cl);
    return 0;
}
