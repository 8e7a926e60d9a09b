/* For a program that holds several scenarios, of which its first argument names one. */
#pragma once

#include "common.h"

#include <sys/wait.h>
#include <unistd.h>

struct scenario {
    const char *name;
    void (*run)(void);
};

#define SCENARIO(function)                                                                         \
    { #function, function }
#define SCENARIO_RUN(name, ...)                                                                    \
    scenario_run(name, (const struct scenario[]){__VA_ARGS__, {NULL, NULL}})

static struct setup cl;
static cl_kernel tick;

static inline void scenario_run(const char *name, const struct scenario *scenarios) {
    REQUIRE(name);
    while (scenarios->name && strcmp(scenarios->name, name) != 0) scenarios++;
    REQUIRE(scenarios->name);
    scenarios->run();
}

static inline void open_tick(void) {
    cl = setup_open(TICK_SOURCE "kernel void tock(global int *x) { x[0] = 0; }\n");
    tick = setup_kernel(&cl, "tick");
}

static inline void close_tick(void) {
    CHECK(clReleaseKernel(tick));
    setup_close(&cl);
}

static inline void launch_ticks(long count) {
    for (long i = 0; i < count; i++) LAUNCH(cl.queue, tick, 1, NULL);
}

static inline void run_ticks(long count) {
    launch_ticks(count);
    CHECK(clFinish(cl.queue));
}

static inline cl_int status_of(cl_event event) {
    cl_int status;
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

static inline cl_event new_user_event(void) {
    cl_int status;
    cl_event event = clCreateUserEvent(cl.context, &status);
    CHECK(status);
    return event;
}

static inline void launch_after(cl_command_queue queue, cl_kernel kernel, cl_event gate,
                                cl_event *event) {
    size_t items = 1;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 1, &gate, event));
}

static inline void await_child(pid_t child) {
    int status;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

/* A number from /proc/self/status, such as "VmHWM:" in kB or "Threads:". */
static inline long own_status(const char *key) {
    char line[256];
    long value = -1;
    FILE *file = fopen("/proc/self/status", "r");
    REQUIRE(file);
    while (fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0) value = strtol(line + strlen(key), NULL, 10);
    fclose(file);
    return value;
}
