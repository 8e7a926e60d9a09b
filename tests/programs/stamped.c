/* stamped WHAT STEPS PER_WAIT ROUNDS [PAUSE_US]: a loop whose device time the host can tell too.
 * Each step is a `launch` of the kernel "spin", the same with `markers` around it, or a command
 * `buffer` of two launches; with `gated` that buffer waits for a user event during the pause.
 * Prints the nanoseconds of the loop without its pauses. */
#include "scenario.h"

#include <CL/cl_ext.h>
#include <time.h>

#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(cl.platform, #name))

static cl_ulong now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000UL + now.tv_nsec;
}

/* With null properties, this call is the same in every revision of the extension. */
static cl_command_buffer_khr record(cl_kernel spin) {
    REQUIRE(EXTENSION(clCreateCommandBufferKHR));
    cl_command_buffer_khr buffer = EXTENSION(clCreateCommandBufferKHR)(1, &cl.queue, NULL, NULL);
    for (int i = 0; i < 2; i++)
        CHECK(EXTENSION(clCommandNDRangeKernelKHR)(buffer, NULL, NULL, spin, 1, NULL, &(size_t){1},
                                                   NULL, 0, NULL, NULL, NULL));
    CHECK(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
    return buffer;
}

int main(int argc, char **argv) {
    enum { MAX_PER_WAIT = 100 };
    REQUIRE(argc >= 5);
    int steps = atoi(argv[2]), per_wait = atoi(argv[3]), rounds = atoi(argv[4]);
    int gated = !strcmp(argv[1], "gated"), buffered = gated || !strcmp(argv[1], "buffer");
    int marked = !strcmp(argv[1], "markers");
    cl = setup_open("kernel void spin(global float *x, int rounds) {\n"
                    "    float y = x[0];\n"
                    "    for (int i = 0; i < rounds; i++) y = y * 0.999f + 1;\n"
                    "    x[0] = y;\n"
                    "}\n");
    cl_kernel spin = setup_kernel(&cl, "spin");
    CHECK(clSetKernelArg(spin, 1, sizeof rounds, &rounds));
    cl_command_buffer_khr buffers[MAX_PER_WAIT];
    REQUIRE(per_wait <= MAX_PER_WAIT);
    for (int i = 0; buffered && i < per_wait; i++) buffers[i] = record(spin);

    cl_ulong total_ns = 0;
    for (int step = 0; step < steps; step += per_wait) {
        cl_event gate = gated ? new_user_event() : NULL;
        if (!gated && argc > 5) usleep(atoi(argv[5]));
        cl_ulong start_ns = now_ns();
        for (int i = 0; i < per_wait; i++) {
            if (marked) CHECK(clEnqueueMarkerWithWaitList(cl.queue, 0, NULL, NULL));
            if (buffered)
                CHECK(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, buffers[i], gated,
                                                           gated ? &gate : NULL, NULL));
            else
                LAUNCH(cl.queue, spin, 1, NULL);
            if (marked) CHECK(clEnqueueBarrierWithWaitList(cl.queue, 0, NULL, NULL));
        }
        if (gated) {
            usleep(atoi(argv[5]));
            start_ns = now_ns();
            CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
            CHECK(clReleaseEvent(gate));
        }
        CHECK(clFinish(cl.queue));
        total_ns += now_ns() - start_ns;
    }
    printf("%lu\n", total_ns);
    for (int i = 0; buffered && i < per_wait; i++)
        CHECK(EXTENSION(clReleaseCommandBufferKHR)(buffers[i]));
    CHECK(clReleaseKernel(spin));
    setup_close(&cl);
    return 0;
}
