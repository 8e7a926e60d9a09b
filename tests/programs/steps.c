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

static void read_result(void) {
    int result;
    CHECK(clEnqueueReadBuffer(cl.queue, cl.buffer, CL_TRUE, 0, sizeof result, &result, 0, NULL,
                              NULL));
}

static void output_every_fifth(void) {
    for (volatile int i = 1; i <= 60; i++) {
        launch(tick); /* @unwaited */
        launch(tock);
        if (i % 5 == 0) read_result();
    }
}

static void long_summary(void) {
    for (volatile int i = 1; i <= 60; i++) {
        step();
        if (i % 10) continue;
        launch(sum);
        launch(sum);
        launch(tock);
        read_result();
        read_result();
    }
}

static void random_sizes(void) {
    unsigned seed = 1;
    for (volatile int i = 0; i < 60; i++) {
        LAUNCH(cl.queue, tick, 8 + rand_r(&seed) % 5, NULL); /* @sized */
        launch(tock);
        CHECK(clFinish(cl.queue));
    }
}

static void sizes_in_turn(void) {
    for (volatile int i = 0; i < 60; i++) {
        LAUNCH(cl.queue, tick, 8 + i % 5, NULL); /* @in-turn */
        CHECK(clFinish(cl.queue));
    }
}

int main(int argc, char **argv) {
    cl = setup_open(TICK_SOURCE "kernel void tock(global int *x) { x[0] = 0; }\n"
                                "kernel void sum(global int *x) { x[1] = 0; }\n");
    tick = setup_kernel(&cl, "tick");
    tock = setup_kernel(&cl, "tock");
    sum = setup_kernel(&cl, "sum");
    SCENARIO_RUN(argv[argc - 1], SCENARIO(one_helper), SCENARIO(summary_every_tenth),
                 SCENARIO(steps_from_two_lines), SCENARIO(batches), SCENARIO(output_every_fifth),
                 SCENARIO(long_summary), SCENARIO(random_sizes), SCENARIO(sizes_in_turn));
    CHECK(clReleaseKernel(tock));
    CHECK(clReleaseKernel(sum));
    close_tick();
    return 0;
}
