/* flood SCENARIO COUNT: very many launches or threads. Prints its peak memory in kB. */
#include "scenario.h"

#include <pthread.h>

static long count;

static void no_wait(void) {
    launch_ticks(count);
}

static void many_queues(void) {
    enum { QUEUES = 4000 };
    static cl_command_queue queues[QUEUES];
    for (int i = 0; i < QUEUES; i++) queues[i] = setup_queue(&cl, 0);
    for (long i = 0; i < count; i++) LAUNCH(queues[i % QUEUES], tick, 1, NULL);
}

static void behind_blocked(void) {
    cl.queue = setup_queue(&cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    launch_after(cl.queue, tick, new_user_event(), NULL);
    launch_ticks(count - 1);
}

static void *run_one(void *unused) {
    run_ticks(1);
    return unused;
}

static void threads(void) {
    for (long i = 0; i < count; i++) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, run_one, NULL) == 0);
        pthread_join(thread, NULL);
    }
}

static void short_lived_objects(void) {
    for (long i = 0; i < count; i++) {
        cl_command_queue queue = setup_queue(&cl, 0);
        cl_kernel kernel = setup_kernel(&cl, "tick");
        cl_mem buffer = setup_buffer(&cl, 64);
        LAUNCH(queue, kernel, 1, NULL);
        CHECK(clReleaseMemObject(buffer));
        CHECK(clReleaseKernel(kernel));
        CHECK(clReleaseCommandQueue(queue));
    }
}

static void tasks(void) {
    for (long i = 0; i < count; i++) {
        cl.context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, NULL);
        cl_command_queue queue = setup_queue(&cl, 0);
        CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL));
        if (i % 2) CHECK(clFinish(queue));
        CHECK(clReleaseCommandQueue(queue));
        CHECK(clReleaseContext(cl.context));
    }
}

int main(int argc, char **argv) {
    REQUIRE(argc == 3);
    count = atol(argv[2]);
    open_tick();
    SCENARIO_RUN(argv[1], SCENARIO(no_wait), SCENARIO(many_queues), SCENARIO(behind_blocked),
                 SCENARIO(threads), SCENARIO(short_lived_objects), SCENARIO(tasks));
    printf("%ld\n", own_status("VmHWM:"));
    return 0;
}
