/* Processes that start others. Workers launch 7 ticks each. */
#include "scenario.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { WORKERS = 4 };

static void worker(void) {
    open_tick();
    run_ticks(7);
    exit(0);
}

/* As Python's multiprocessing: the parent itself makes no OpenCL call. */
static void forks_workers(void) {
    for (int i = 0; i < WORKERS; i++) {
        pid_t child = fork();
        if (child == 0) worker();
        await_child(child);
    }
}

static void forks_late(void) {
    sleep(1);
    forks_workers();
}

static pthread_mutex_t own_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool stop;

static void take_own_lock(void) {
    pthread_mutex_lock(&own_lock);
}

static void drop_own_lock(void) {
    pthread_mutex_unlock(&own_lock);
}

static void allocate(void) {
    CHECK(clReleaseMemObject(setup_buffer(&cl, 64)));
}

static void *allocate_under_own_lock(void *unused) {
    while (!stop) {
        take_own_lock();
        for (int i = 0; i < 100; i++) allocate();
        drop_own_lock();
        usleep(20);
    }
    return unused;
}

static void prepare_fork(void) {
    take_own_lock();
    allocate();
}

/* Runs before any library's constructor, so these handlers come between the tracer's and fork(). */
static void register_early(int argc, char **argv) {
    if (strcmp(argv[argc - 1], "forks_under_own_lock") == 0)
        pthread_atfork(prepare_fork, drop_own_lock, drop_own_lock);
}
__attribute__((section(".preinit_array"), used)) static void (*early)(int,
                                                                      char **) = register_early;

static void forks_under_own_lock(void) {
    alarm(60);
    open_tick();
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, allocate_under_own_lock, NULL) == 0);
    for (int i = 0; i < 10; i++) {
        pid_t child = fork();
        if (child == 0) {
            setup_buffer(&cl, 100);
            _exit(0);
        }
        await_child(child);
    }
    stop = true;
    pthread_join(thread, NULL);
}

static void becomes_a_daemon(void) {
    open_tick();
    run_ticks(100);
    REQUIRE(daemon(0, 1) == 0);
    run_ticks(7);
}

int main(int argc, char **argv) {
    SCENARIO_RUN(argv[argc - 1], SCENARIO(worker), SCENARIO(forks_workers), SCENARIO(forks_late),
                 SCENARIO(forks_under_own_lock), SCENARIO(becomes_a_daemon));
    return 0;
}
