/* Uses of events and callbacks that a tracer could disturb. Each scenario checks what it is owed.
 */
#include "scenario.h"

#include <pthread.h>
#include <stdatomic.h>

enum { TWO_POLLS_US = 250000 }; /* long enough for the tracer's own thread to have looked */
static atomic_int calls, last_status;

/* One pipe takes events from the launching threads to the waiting one, another to the releasing. */
enum { LAUNCHERS = 3, PER_LAUNCHER = 2000 };
static int launched[2], awaited[2];

static void pass(const int *pipe, cl_event event) {
    REQUIRE(write(pipe[1], &event, sizeof event) == sizeof event);
}

static cl_event take(const int *pipe) {
    cl_event event;
    REQUIRE(read(pipe[0], &event, sizeof event) == sizeof event);
    return event;
}

static void *launch_all(void *unused) {
    for (int i = 0; i < PER_LAUNCHER; i++) {
        cl_event event;
        LAUNCH(cl.queue, tick, 1, NULL);
        LAUNCH(cl.queue, tick, 1, &event);
        pass(launched, event);
    }
    return unused;
}

static void *await_all(void *unused) {
    for (int i = 0; i < LAUNCHERS * PER_LAUNCHER; i++) {
        cl_event event = take(launched);
        CHECK(clWaitForEvents(1, &event));
        pass(awaited, event);
    }
    return unused;
}

static void across_threads(void) {
    pthread_t threads[LAUNCHERS + 1];
    REQUIRE(pipe(launched) == 0 && pipe(awaited) == 0);
    for (int i = 0; i <= LAUNCHERS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, i ? launch_all : await_all, NULL) == 0);
    for (int i = 0; i < LAUNCHERS * PER_LAUNCHER; i++) {
        cl_event event = take(awaited);
        REQUIRE(status_of(event) == CL_COMPLETE);
        CHECK(clReleaseEvent(event));
    }
    for (int i = 0; i <= LAUNCHERS; i++) pthread_join(threads[i], NULL);
}

static void released_at_once(void) {
    for (int i = 0; i < 100; i++) {
        cl_event event;
        LAUNCH(cl.queue, tick, 1, &event);
        CHECK(clReleaseEvent(event));
    }
}

static void kept_long(void) {
    cl_event event;
    LAUNCH(cl.queue, tick, 1, &event);
    run_ticks(99);
    usleep(TWO_POLLS_US);
    REQUIRE(status_of(event) == CL_COMPLETE);
    CHECK(clReleaseEvent(event));
}

/* The same variable is both the wait list and the result. */
static void chained(void) {
    cl_event event;
    LAUNCH(cl.queue, tick, 1, &event);
    for (int i = 0; i < 99; i++) {
        cl_event previous = event;
        CHECK(clEnqueueTask(cl.queue, tick, 1, &event, &event));
        CHECK(clReleaseEvent(previous));
    }
    CHECK(clReleaseEvent(event));
}

static void unflushed(void) {
    cl_event event;
    LAUNCH(cl.queue, tick, 1, &event);
    usleep(TWO_POLLS_US);
    REQUIRE(status_of(event) == CL_QUEUED);
    CHECK(clReleaseEvent(event));
}

static void note_call(cl_event event, cl_int status, void *data) {
    (void)event, (void)data;
    last_status = status;
    calls++;
}

static void gated_by(cl_int outcome) {
    cl_event gate = new_user_event(), event;
    launch_after(cl.queue, tick, gate, &event);
    CHECK(clSetEventCallback(event, CL_COMPLETE, note_call, NULL));
    CHECK(clFlush(cl.queue));
    usleep(TWO_POLLS_US);
    REQUIRE(status_of(event) > CL_RUNNING && !calls);
    CHECK(clSetUserEventStatus(gate, outcome));
    while (!calls) usleep(1000);
    REQUIRE(calls == 1 && (last_status < 0) == (outcome < 0));
    CHECK(clReleaseEvent(event));
    CHECK(clReleaseEvent(gate));
    usleep(10000); /* for the driver's thread to drop its own reference */
}

static void gate_opens(void) {
    gated_by(CL_COMPLETE);
}

static void gate_fails(void) {
    gated_by(-1);
}

static void launch_more(cl_event event, cl_int status, void *data) {
    launch_ticks(5);
    note_call(event, status, data);
}

static void callback_launches(void) {
    cl_event event;
    LAUNCH(cl.queue, tick, 1, &event);
    CHECK(clSetEventCallback(event, CL_COMPLETE, launch_more, NULL));
    CHECK(clReleaseEvent(event));
    CHECK(clFinish(cl.queue));
    REQUIRE(calls == 1);
}

static void driver_thread_launches(void) {
    cl_event event;
    LAUNCH(cl.queue, tick, 1, &event);
    CHECK(clSetEventCallback(event, CL_COMPLETE, launch_more, NULL));
    CHECK(clReleaseEvent(event));
    while (!calls) usleep(1000);
    usleep(10000); /* for the driver's thread to drop its own reference */
}

/* The release of a queue flushes it and does not wait. */
static void queue_released_early(void) {
    cl_command_queue queue = setup_queue(&cl, 0);
    cl_event gate = new_user_event(), event;
    launch_after(queue, tick, gate, NULL);
    LAUNCH(queue, tick, 1, &event);
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clWaitForEvents(1, &event));
    CHECK(clReleaseEvent(event));
    CHECK(clReleaseEvent(gate));
}

static void note_destruction(cl_mem buffer, void *order) {
    (void)buffer;
    calls = calls * 10 + *(int *)order;
}

static void buffer_destructors(void) {
    static int orders[] = {1, 2};
    cl_mem buffer = setup_buffer(&cl, 64);
    for (int i = 0; i < 2; i++)
        CHECK(clSetMemObjectDestructorCallback(buffer, note_destruction, &orders[i]));
    CHECK(clSetKernelArg(tick, 0, sizeof buffer, &buffer));
    run_ticks(1);
    CHECK(clReleaseMemObject(buffer));
    REQUIRE(calls == 21);
}

/* The later command ends first, and the earlier only after the program has waited for the later. */
static void out_of_order(void) {
    cl_command_queue queue = setup_queue(&cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event gate = new_user_event(), event;
    launch_after(queue, tick, gate, NULL);
    LAUNCH(queue, tick, 1, &event);
    CHECK(clWaitForEvents(1, &event));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(queue));
    CHECK(clReleaseEvent(event));
    CHECK(clReleaseEvent(gate));
    CHECK(clReleaseCommandQueue(queue));
}

/* Long after its queue has been released, an event still has no stamps. */
static void outlives_its_queue(void) {
    enum { QUEUES = 1000 };
    static cl_event events[QUEUES];
    for (int i = 0; i < QUEUES; i++) {
        cl_command_queue queue = setup_queue(&cl, 0);
        LAUNCH(queue, tick, 1, &events[i]);
        CHECK(clFinish(queue));
        CHECK(clReleaseCommandQueue(queue));
    }
    for (int i = 0; i < QUEUES; i++) {
        REQUIRE(clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_END, sizeof(cl_ulong),
                                        &(cl_ulong){0}, NULL) == CL_PROFILING_INFO_NOT_AVAILABLE);
        CHECK(clReleaseEvent(events[i]));
    }
}

int main(int argc, char **argv) {
    open_tick();
    SCENARIO_RUN(argc > 1 ? argv[1] : NULL, SCENARIO(across_threads), SCENARIO(released_at_once),
                 SCENARIO(kept_long), SCENARIO(chained), SCENARIO(unflushed), SCENARIO(gate_opens),
                 SCENARIO(gate_fails), SCENARIO(callback_launches),
                 SCENARIO(driver_thread_launches), SCENARIO(queue_released_early),
                 SCENARIO(buffer_destructors), SCENARIO(out_of_order),
                 SCENARIO(outlives_its_queue));
    CHECK(clFinish(cl.queue));
    close_tick();
    return 0;
}
