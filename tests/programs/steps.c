/* Loops whose lines and steps are easy to get wrong. */
#include "scenario.h"

#include <time.h>

static cl_kernel tock, sum;

static void work_ms(long ms) {
    nanosleep(&(struct timespec){0, ms * 1000000}, NULL);
}

FRAME static void launch(cl_kernel kernel) {
    LAUNCH(cl.queue, kernel, 64, NULL); /* @helper */
    KEEP_FRAME();
}

FRAME static void prepare_and_launch(void) {
    work_ms(10);
    launch(tick); /* @slow-caller */
    KEEP_FRAME();
}

FRAME static void launch_four(void) {
    for (volatile int i = 0; i < 4; i++) launch(tick); /* @quick-caller */
}

static void one_helper(void) {
    for (volatile int round = 0; round < 20; round++) {
        prepare_and_launch();
        launch_four();
        CHECK(clFinish(cl.queue));
    }
}

FRAME static void step(void) {
    launch(tick); /* @tick */
    launch(tock); /* @tock */
    CHECK(clFinish(cl.queue));
    KEEP_FRAME();
}

static void summary_every_tenth(void) {
    for (volatile int i = 1; i <= 60; i++) {
        step();
        if (i % 10) continue;
        int result;
        launch(sum); /* @summary */
        CHECK(clEnqueueReadBuffer(cl.queue, cl.buffer, CL_TRUE, 0, sizeof result, &result, 0, NULL,
                                  NULL));
    }
}

static void steps_from_two_lines(void) {
    for (volatile int round = 0; round < 10; round++) {
        for (volatile int i = 0; i < 17; i++) step();
        for (volatile int i = 0; i < 3; i++) step();
    }
}

static void batches(void) {
    for (volatile int batch = 0; batch < 8; batch++) {
        for (volatile int i = 0; i < 50; i++) launch(tick);
        CHECK(clFinish(cl.queue)); /* @batch */
    }
}

int main(int argc, char **argv) {
    cl = setup_open(TICK_SOURCE "kernel void tock(global int *x) { x[0] = 0; }\n"
                                "kernel void sum(global int *x) { x[1] = 0; }\n");
    tick = setup_kernel(&cl, "tick");
    tock = setup_kernel(&cl, "tock");
    sum = setup_kernel(&cl, "sum");
    SCENARIO_RUN(argv[argc - 1], SCENARIO(one_helper), SCENARIO(summary_every_tenth),
                 SCENARIO(steps_from_two_lines), SCENARIO(batches));
    CHECK(clReleaseKernel(tock));
    CHECK(clReleaseKernel(sum));
    close_tick();
    return 0;
}
