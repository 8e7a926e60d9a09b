/* Starts child processes. The parent launches ticks, and children launch tocks. */
#include "scenario.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

static void be_child(long launches) {
    tick = setup_kernel(&cl, "tock");
    run_ticks(launches);
    exit(0);
}

static void forks(void) {
    run_ticks(60);
    launch_ticks(20); /* still pending at the fork */
    pid_t child = fork();
    if (child == 0) be_child(7);
    await_child(child);
    run_ticks(20);
}

static void idle_children(void) {
    launch_ticks(50);
    pid_t child = fork();
    if (child == 0) exit(0);
    await_child(child);
    child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork): under test */
    if (child == 0) _exit(0);
    await_child(child);
    child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) {
        execl("/bin/true", "true", NULL);
        _exit(1);
    }
    await_child(child);
    REQUIRE(system("true") == 0);
    run_ticks(50);
}

static atomic_bool stop;

static void *churn(void *unused) {
    while (!stop) {
        cl_mem buffer = setup_buffer(&cl, 64);
        run_ticks(10);
        CHECK(clReleaseMemObject(buffer));
    }
    return unused;
}

/* The other thread holds one of the tracer's locks at some of these forks. */
static void forks_while_busy(void) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, churn, NULL) == 0);
    for (int i = 0; i < 30; i++) {
        pid_t child = fork();
        if (child == 0) be_child(7);
        await_child(child);
    }
    stop = true;
    pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
    open_tick();
    SCENARIO_RUN(argv[argc - 1], SCENARIO(forks), SCENARIO(idle_children),
                 SCENARIO(forks_while_busy));
    return 0;
}
