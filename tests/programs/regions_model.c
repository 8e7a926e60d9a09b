/* A model whose kernels run inside regions. The argument picks a scenario. */
#include "scenario.h"

#include <clprof.h>
#include <pthread.h>
#include <sys/wait.h>

static void launch_in(const char *name, int launches) {
    clprof_begin(name);
    launch_ticks(launches);
    clprof_end(name);
}

static void nested(void) {
    for (int step = 0; step < 3; step++) {
        clprof_begin("ocean");
        launch_ticks(1);
        launch_in("halo", 2);
        clprof_count_operations(1000);
        clprof_end("ocean");
        clprof_begin("ice");
        launch_in("halo", 4);
        CHECK(clFinish(cl.queue));
        clprof_end("ice");
    }
    launch_ticks(1);
}

static void *worker(void *name) {
    cl_command_queue queue = setup_queue(&cl, 0);
    clprof_begin(name);
    for (int i = 0; i < 5; i++) LAUNCH(queue, tick, 64, NULL);
    CHECK(clFinish(queue));
    clprof_end(name);
    CHECK(clReleaseCommandQueue(queue));
    return NULL;
}

static void threads(void) {
    pthread_t ids[2];
    clprof_begin("main");
    for (int i = 0; i < 2; i++) pthread_create(&ids[i], NULL, worker, "worker");
    for (int i = 0; i < 2; i++) pthread_join(ids[i], NULL);
    clprof_end("main");
}

static void many(void) {
    for (int i = 0; i < 30000; i++) launch_in("often", i % 1000 == 0);
}

static void paused(void) {
    launch_in("kept", 1);
    clprof_pause();
    launch_in("kept", 10);
    launch_in("dropped", 10);
    clprof_resume();
    launch_in("kept", 1);
}

static void intervals(void) {
    double outer = clprof_now();
    for (int i = 0; i < 3; i++) {
        usleep(1000);
        launch_ticks(1);
        usleep(1000);
        double inner = clprof_now();
        usleep(1000);
        launch_ticks(1);
        usleep(1000);
        clprof_add_interval("inner", inner);
    }
    clprof_add_interval("outer", outer);
}

static void named(void) {
    static char data[SETUP_BUFFER_BYTES];
    clprof_name_buffer(cl.buffer, "sea level");
    CHECK(clEnqueueWriteBuffer(cl.queue, cl.buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL));
}

static void counted(void) {
    clprof_begin("upload");
    named();
    clprof_count_bytes(SETUP_BUFFER_BYTES);
    clprof_end("upload");
}

/* One phase a second. Each begins without OpenCL, so that no traced call has looked at the time. */
static void phases(void) {
    static const char *const names[] = {"early", "middle", "late"};
    clprof_begin("run");
    for (int i = 0; i < 3; i++) {
        if (i) sleep(1);
        clprof_add_time(names[i], 1, 1);
        launch_in("work", i + 1);
    }
    clprof_end("run");
}

static void forked(void) {
    launch_in("parent", 1);
    CHECK(clFinish(cl.queue));
    if (fork() == 0) {
        clprof_add_time("child", 1, 1);
        _exit(0);
    }
    wait(NULL);
}

/* Stays inside its regions until it is killed, or until stdin ends. */
static void stuck(void) {
    clprof_begin("run");
    launch_in("step", 2);
    CHECK(clFinish(cl.queue));
    clprof_begin("stuck");
    usleep(50000);
    getchar();
}

int main(int count, char **arguments) {
    REQUIRE(count == 2);
    clprof_begin("setup");
    open_tick();
    clprof_end("setup");
    SCENARIO_RUN(arguments[1], SCENARIO(nested), SCENARIO(threads), SCENARIO(many),
                 SCENARIO(paused), SCENARIO(intervals), SCENARIO(named), SCENARIO(forked),
                 SCENARIO(stuck), SCENARIO(counted), SCENARIO(phases));
    CHECK(clFinish(cl.queue));
    close_tick();
    return clprof_report(stdout) != 0;
}
