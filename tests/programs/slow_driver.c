/* Slows down or stops threads inside the simulated driver, by hooks in its dispatch table. */
#include "scenario.h"

#include <CL/cl_icd.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

enum { QUEUE_LIMIT = 65536 }; /* of pending commands: see docs/guarantees.md */

static __typeof__(clGetEventProfilingInfo) *get_stamp;
static __typeof__(clEnqueueNDRangeKernel) *launch;
static pthread_t main_thread;
static atomic_bool stops_poller, slows_main, slows_launch;
static sem_t stopped, may_go_on;
static long slept_ns;

static cl_int slow_stamp(cl_event event, cl_profiling_info name, size_t room, void *value,
                         size_t *size) {
    bool is_main = pthread_equal(pthread_self(), main_thread);
    if (is_main && slows_main) {
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        slept_ns += 100000;
    }
    if (!is_main && atomic_exchange(&stops_poller, false)) {
        sem_post(&stopped);
        sem_wait(&may_go_on);
        usleep(300000); /* as long as a slow disk can hold it up */
    }
    return get_stamp(event, name, room, value, size);
}

static cl_int slow_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                          const size_t *offset, const size_t *global, const size_t *local,
                          cl_uint count, const cl_event *waits, cl_event *event) {
    if (slows_launch) usleep(200000);
    return launch(queue, kernel, dimensions, offset, global, local, count, waits, event);
}

/* Returns with these launches finished, and the poller stopped as it asks about the first. */
static void stop_poller_behind(long launches) {
    cl_event gate = new_user_event();
    launch_after(cl.queue, tick, gate, NULL);
    launch_ticks(launches - 1);
    stops_poller = true;
    sem_wait(&stopped);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
}

static void poller_empties_a_full_list(void) {
    stop_poller_behind(QUEUE_LIMIT);
    sem_post(&may_go_on);
    run_ticks(1);
}

/* As when it runs a destructor callback that needs a lock of the program's. */
static void poller_is_stuck(void) {
    alarm(60);
    stop_poller_behind(1);
    for (int i = 0; i < 1000; i++) run_ticks(100);
    sem_post(&may_go_on);
}

static void hangs_with_the_poller_stuck(void) {
    stop_poller_behind(1);
    cl_event never = new_user_event();
    cl.queue = setup_queue(&cl, 0);
    run_ticks(100);
    alarm(1);
    clWaitForEvents(1, &never);
}

/* The loop's length is that of the tracer's stride in sampling its own cost. */
static void reading_is_slow(void) {
    for (int i = 0; i < 30; i++) {
        slows_main = i >= 20;
        run_ticks(126);
    }
    printf("%ld\n", slept_ns);
}

static void launches_are_preempted(int first, int last) {
    for (int i = 0; i < 200; i++) {
        slows_launch = slows_main = i >= first && i <= last;
        run_ticks(1);
    }
}

static void one_launch_is_preempted(void) {
    launches_are_preempted(20, 20);
}

static void an_early_launch_is_preempted(void) {
    launches_are_preempted(1, 1);
}

static void all_early_launches_are_preempted(void) {
    launches_are_preempted(0, 8);
}

int main(int argc, char **argv) {
    open_tick();
    main_thread = pthread_self();
    sem_init(&stopped, 0, 0);
    sem_init(&may_go_on, 0, 0);
    cl_icd_dispatch *driver = *(cl_icd_dispatch **)cl.queue;
    get_stamp = driver->clGetEventProfilingInfo;
    driver->clGetEventProfilingInfo = slow_stamp;
    launch = driver->clEnqueueNDRangeKernel;
    driver->clEnqueueNDRangeKernel = slow_launch;
    SCENARIO_RUN(argv[argc - 1], SCENARIO(poller_empties_a_full_list), SCENARIO(poller_is_stuck),
                 SCENARIO(hangs_with_the_poller_stuck), SCENARIO(reading_is_slow),
                 SCENARIO(one_launch_is_preempted), SCENARIO(an_early_launch_is_preempted),
                 SCENARIO(all_early_launches_are_preempted));
    return 0;
}
