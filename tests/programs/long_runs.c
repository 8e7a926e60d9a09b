/* What programs do that run for long, or on many queues and threads. */
#include "scenario.h"

#include <clprof.h>
#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* As a scheduler of tasks: asks about each in turn. */
static void polls_many_events(void) {
    enum { QUEUES = 20 };
    cl_event events[QUEUES];
    for (int i = 0; i < QUEUES; i++) LAUNCH(setup_queue(&cl, 0), tick, 1, &events[i]);
    for (int left = QUEUES; left; usleep(100)) {
        for (int i = 0; i < QUEUES; i++) {
            if (!events[i] || status_of(events[i]) != CL_COMPLETE) continue;
            CHECK(clReleaseEvent(events[i]));
            events[i] = NULL;
            left--;
        }
    }
}

static void uses_many_queues_once(void) {
    for (int i = 0; i < 13000; i++) {
        cl_command_queue queue = setup_queue(&cl, 0);
        LAUNCH(queue, tick, 1, NULL);
        CHECK(clFinish(queue));
    }
    usleep(500000);
    cl_event gate = new_user_event();
    launch_after(cl.queue, tick, gate, NULL);
    launch_ticks(999);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(cl.queue));
}

static pthread_barrier_t turn;
enum { PAUSES = 20 };

static void *resume_in_turn(void *unused) {
    for (int i = 0; i < PAUSES; i++) {
        pthread_barrier_wait(&turn);
        clprof_resume();
        pthread_barrier_wait(&turn);
    }
    return unused;
}

static void pauses_and_resumes_on_two_threads(void) {
    pthread_t thread;
    pthread_barrier_init(&turn, NULL, 2);
    REQUIRE(pthread_create(&thread, NULL, resume_in_turn, NULL) == 0);
    for (int i = 0; i < PAUSES; i++) {
        clprof_pause();
        pthread_barrier_wait(&turn);
        pthread_barrier_wait(&turn);
    }
    pthread_join(thread, NULL);
    run_ticks(10);
    sleep(1);
}

static void maps_without_unmapping(void) {
    long before = 0;
    for (int i = 0; i < 400000; i++) {
        if (i == 100000) before = own_status("VmRSS:");
        cl_int status;
        cl_mem buffer = setup_buffer(&cl, 64);
        clEnqueueMapBuffer(cl.queue, buffer, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &status);
        CHECK(status);
        CHECK(clReleaseMemObject(buffer));
    }
    printf("%ld\n", own_status("VmRSS:") - before);
}

/* As a simulation that is built with -ffpe-trap. */
static void traps_arithmetic(void) {
    for (int i = 0; i < 200; i++) {
        clprof_begin("step");
        run_ticks(100);
        clprof_end("step");
    }
    usleep(120000);
}

int main(int argc, char **argv) {
    if (strcmp(argv[argc - 1], "traps_arithmetic") == 0)
        feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW);
    open_tick();
    SCENARIO_RUN(argv[argc - 1], SCENARIO(polls_many_events), SCENARIO(uses_many_queues_once),
                 SCENARIO(pauses_and_resumes_on_two_threads), SCENARIO(maps_without_unmapping),
                 SCENARIO(traps_arithmetic));
    return 0;
}
