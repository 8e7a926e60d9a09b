/* Enqueues commands in a known order. A read's size in bytes tells which one it was. */
#include "scenario.h"

#include <pthread.h>

enum { THREADS = 4, READS_PER_THREAD = 4000 };

static void read_bytes(cl_command_queue queue, size_t size, cl_bool blocking) {
    static _Thread_local char host[SETUP_BUFFER_BYTES];
    CHECK(clEnqueueReadBuffer(queue, cl.buffer, blocking, 0, size, host, 0, NULL, NULL));
}

static void be_refused(cl_bool blocking) {
    REQUIRE(clEnqueueReadBuffer(cl.queue, NULL, blocking, 0, 1, &(char){0}, 0, NULL, NULL) != 0);
}

static void two_queues_and_refusals(void) {
    cl_command_queue other = setup_queue(&cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (size_t size = 1; size <= 20; size++) {
        read_bytes(cl.queue, size, size % 3 == 0);
        be_refused(size % 2);
        read_bytes(other, size, CL_FALSE);
    }
    CHECK(clFinish(other));
}

static void queues_that_share_a_handle(void) {
    for (int i = 0; i < 3; i++) {
        cl_command_queue queue = setup_queue(&cl, 0);
        for (size_t size = 1; size <= 2; size++) read_bytes(queue, size, CL_TRUE);
        CHECK(clReleaseCommandQueue(queue));
    }
}

static void *read_in_rising_sizes(void *unused) {
    for (size_t size = 1; size <= READS_PER_THREAD; size++) {
        read_bytes(cl.queue, size, size % 50 == 0);
        if (size % 7 == 0) be_refused(CL_FALSE);
    }
    return unused;
}

static void threads_on_one_queue(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, read_in_rising_sizes, NULL) == 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

static void read_two_bytes(cl_event event, cl_int status, void *unused) {
    (void)event, (void)status, (void)unused;
    read_bytes(cl.queue, 2, CL_FALSE);
}

/* The callback comes while the first read waits. */
static void enqueue_during_a_blocking_one(void) {
    cl_event event;
    LAUNCH(cl.queue, tick, 1, &event);
    CHECK(clSetEventCallback(event, CL_COMPLETE, read_two_bytes, NULL));
    read_bytes(cl.queue, 1, CL_TRUE);
    read_bytes(cl.queue, 3, CL_FALSE);
    CHECK(clReleaseEvent(event));
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    open_tick();
    SCENARIO_RUN(argv[1], SCENARIO(two_queues_and_refusals), SCENARIO(queues_that_share_a_handle),
                 SCENARIO(threads_on_one_queue), SCENARIO(enqueue_during_a_blocking_one));
    CHECK(clFinish(cl.queue));
    close_tick();
    return 0;
}
