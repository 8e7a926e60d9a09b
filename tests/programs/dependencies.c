/* dependencies SCENARIO: work that depends on other work, in each way that OpenCL has. `tick` is
 * what the end of the run waits for, and `tock` runs beside it. */
#include "scenario.h"

#include <pthread.h>
#include <semaphore.h>

enum { ROUNDS = 5 };

static cl_kernel tock;
static cl_command_queue second;
static sem_t done;

static void wait_and_release(cl_event event) {
    CHECK(clWaitForEvents(1, &event)); /* @wait */
    CHECK(clReleaseEvent(event));
}

/* Each launch overwrites the event that it waits for. */
static void across_queues(void) {
    cl_event event;
    LAUNCH(second, tock, 1, NULL);
    LAUNCH(cl.queue, tick, 1, &event);
    cl_command_queue third = setup_queue(&cl, 0);
    for (int i = 1; i < ROUNDS; i++) {
        CHECK(clFlush(i % 2 ? cl.queue : third));
        launch_after(i % 2 ? third : cl.queue, tick, event, &event);
    }
    wait_and_release(event);
}

static void out_of_order(void) {
    cl_command_queue queue = setup_queue(&cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event event;
    LAUNCH(queue, tick, 1, &event);
    LAUNCH(queue, tock, 1, NULL);
    for (int i = 1; i < ROUNDS; i++) launch_after(queue, tick, event, &event);
    wait_and_release(event);
    CHECK(clFinish(queue));
}

static void barriers(void) {
    cl_command_queue queue = setup_queue(&cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    LAUNCH(second, tock, 1, NULL);
    for (int i = 0; i < ROUNDS; i++) {
        cl_event event;
        LAUNCH(queue, tick, 1, &event);
        CHECK(i % 3 == 0   ? clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL)
              : i % 3 == 1 ? clEnqueueBarrier(queue)
                           : clEnqueueWaitForEvents(queue, 1, &event));
    }
    CHECK(clFinish(queue));
}

static void CL_CALLBACK open_gate(cl_event event, cl_int status, void *gate) {
    REQUIRE(event && status == CL_COMPLETE);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
}

static void user_events(void) {
    cl_event event;
    LAUNCH(second, tock, 1, NULL);
    LAUNCH(cl.queue, tick, 1, &event);
    for (int i = 1; i < ROUNDS; i++) {
        cl_event gate = new_user_event();
        CHECK(clSetEventCallback(event, CL_COMPLETE, open_gate, gate));
        launch_after(setup_queue(&cl, 0), tick, gate, &event);
    }
    wait_and_release(event);
}

static void CL_CALLBACK wake(cl_event event, cl_int status, void *semaphore) {
    REQUIRE(event && status == CL_COMPLETE && sem_post(semaphore) == 0);
}

static void woken_by_callbacks(void) {
    LAUNCH(second, tock, 1, NULL);
    for (int i = 0; i < ROUNDS; i++) {
        cl_event event;
        LAUNCH(cl.queue, tick, 1, &event);
        CHECK(clSetEventCallback(event, CL_COMPLETE, wake, &done));
        while (sem_wait(&done)) continue;
    }
}

static void polls(void) {
    LAUNCH(second, tock, 1, NULL);
    for (int i = 0; i < ROUNDS; i++) {
        cl_event event;
        LAUNCH(cl.queue, tick, 1, &event);
        while (status_of(event) != CL_COMPLETE) usleep(100);
    }
}

static void *tick_and_end(void *unused) {
    run_ticks(ROUNDS);
    return unused;
}

static void joined_thread(void) {
    pthread_t thread;
    LAUNCH(second, tock, 1, NULL);
    REQUIRE(pthread_create(&thread, NULL, tick_and_end, NULL) == 0 &&
            pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2 && sem_init(&done, 0, 0) == 0);
    open_tick();
    tock = setup_kernel(&cl, "tock");
    second = setup_queue(&cl, 0);
    SCENARIO_RUN(argv[1], SCENARIO(across_queues), SCENARIO(out_of_order), SCENARIO(barriers),
                 SCENARIO(user_events), SCENARIO(woken_by_callbacks), SCENARIO(polls),
                 SCENARIO(joined_thread));
    CHECK(clFinish(second));
    return 0;
}
