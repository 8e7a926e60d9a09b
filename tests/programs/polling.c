/* polling SCENARIO [out-of-order]: commands that the tracer can learn about only by asking. Kernel
 * `odd` is for a fault. Scenarios that kill themselves show what was known before the exit. */
#include "scenario.h"

#include <pthread.h>
#include <signal.h>

enum { SOME_POLLS_US = 400000 };
static cl_command_queue_properties order;
static cl_kernel odd;

static void die(void) {
    usleep(SOME_POLLS_US);
    kill(getpid(), SIGKILL);
}

static void launch_odd(int count, cl_event *last) {
    for (int i = 1; i <= count; i++) LAUNCH(cl.queue, odd, 1, i == count ? last : NULL);
}

/* Each kind of wait leaves unfinished commands behind it. */
static void runs_ahead(void) {
    cl_event first, gate = new_user_event();
    LAUNCH(cl.queue, tick, 1, &first);
    launch_after(cl.queue, tick, gate, NULL);
    launch_ticks(9998);
    usleep(SOME_POLLS_US);
    CHECK(clWaitForEvents(1, &first));
    REQUIRE(status_of(first) == CL_COMPLETE);
    CHECK(clRetainCommandQueue(cl.queue));
    CHECK(clReleaseCommandQueue(cl.queue));
    CHECK(clRetainContext(cl.context));
    CHECK(clReleaseContext(cl.context));
    usleep(SOME_POLLS_US);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(cl.queue));
}

static void finish(void) {
    launch_odd(100, NULL);
    clFinish(cl.queue);
    die();
}

static void wait_for_last(void) {
    cl_event last;
    launch_odd(100, &last);
    clWaitForEvents(1, &last);
    die();
}

static void poll_last(void) {
    cl_event last;
    launch_odd(100, &last);
    while (status_of(last) > CL_COMPLETE) continue;
    die();
}

static void blocking_read(void) {
    launch_odd(100, NULL);
    CHECK(clEnqueueReadBuffer(cl.queue, cl.buffer, CL_TRUE, 0, 1, &(char){0}, 0, NULL, NULL));
    die();
}

static void later_command(void) {
    launch_odd(100, NULL);
    launch_ticks(1);
    cl_event never = new_user_event();
    for (int i = 0; i < 100; i++) launch_after(cl.queue, tick, never, NULL);
    die();
}

static void released_queue(void) {
    launch_odd(100, NULL);
    CHECK(clReleaseCommandQueue(cl.queue));
    die();
}

static void exits(void) {
    launch_odd(100, NULL);
    usleep(10000);
}

static void *finish_queue(void *queue) {
    CHECK(clFinish(queue)); /* @hangs */
    return NULL;
}

/* The ticks end while a thread is in a clFinish that never returns. */
static void hang_behind_ticks(cl_event *last_tick) {
    pthread_t thread;
    cl_event never = new_user_event();
    launch_ticks(99);
    LAUNCH(cl.queue, tick, 1, last_tick);
    for (int i = 0; i < 2; i++) launch_after(cl.queue, odd, never, NULL);
    REQUIRE(pthread_create(&thread, NULL, finish_queue, cl.queue) == 0);
}

static void hangs(void) {
    hang_behind_ticks(NULL);
    usleep(SOME_POLLS_US);
    die();
}

static void hangs_beside_another_queue(void) {
    cl_command_queue other = setup_queue(&cl, order);
    for (int i = 0; i < 100; i++) LAUNCH(other, tick, 1, NULL);
    hangs();
}

/* Without the tracer, this thread releases no event and so cannot block. */
static void waits_beside_a_hang(void) {
    cl_event last;
    alarm(20);
    hang_behind_ticks(&last);
    CHECK(clWaitForEvents(1, &last));
    die();
}

static void exits_beside_a_hang(void) {
    hang_behind_ticks(NULL);
    usleep(2 * SOME_POLLS_US);
}

int main(int argc, char **argv) {
    REQUIRE(argc > 1);
    order = argc > 2 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
    cl = setup_open(TICK_SOURCE "kernel void odd(global int *x) {}\n");
    cl.queue = setup_queue(&cl, order);
    tick = setup_kernel(&cl, "tick");
    odd = setup_kernel(&cl, "odd");
    SCENARIO_RUN(argv[1], SCENARIO(runs_ahead), SCENARIO(finish), SCENARIO(wait_for_last),
                 SCENARIO(poll_last), SCENARIO(blocking_read), SCENARIO(later_command),
                 SCENARIO(released_queue), SCENARIO(exits), SCENARIO(hangs),
                 SCENARIO(hangs_beside_another_queue), SCENARIO(waits_beside_a_hang),
                 SCENARIO(exits_beside_a_hang));
    return 0;
}
