/* A library for tests/bench/python.py. Its functions give the CPU time of one launch, in ns. */
#include "common.h"

#include <pthread.h>
#include <time.h>

enum { LAUNCHES = 50000, LAUNCHES_PER_WAIT = 100 };

static struct setup cl;
static cl_kernel tick;

static double cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

double storm(void) {
    if (!tick) {
        cl = setup_open(TICK_SOURCE);
        tick = setup_kernel(&cl, "tick");
    }
    double start_ns = cpu_ns();
    for (int i = 1; i <= LAUNCHES; i++) {
        LAUNCH(cl.queue, tick, 1, NULL);
        if (i % LAUNCHES_PER_WAIT == 0) CHECK(clFinish(cl.queue));
    }
    return (cpu_ns() - start_ns) / LAUNCHES;
}

static void *run_storm(void *result) {
    *(double *)result = storm();
    return NULL;
}

/* On a thread that Python does not know. */
double storm_without_python(void) {
    pthread_t thread;
    double result;
    REQUIRE(pthread_create(&thread, NULL, run_storm, &result) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
    return result;
}
