/* Charges events to names, and prints "name count total min max pending failed" as it goes. With an
 * argument other than "steps" its queue has no profiling. */
#include "common.h"

#include <clprof.h>
#include <inttypes.h>

static struct setup cl;
static cl_kernel tick;

static void charge(const char *name, cl_command_queue queue, cl_event after) {
    cl_event event;
    size_t items = 64;
    CHECK(clEnqueueNDRangeKernel(queue, tick, 1, NULL, &items, NULL, after ? 1 : 0,
                                 after ? &after : NULL, &event));
    CHECK(clprof_charge_event(name, event));
    CHECK(clReleaseEvent(event));
}

static void show(const char *name) {
    struct clprof_events events;
    clprof_query_events(name, &events, sizeof events);
    printf("%s %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", name,
           events.count, events.total_ns, events.min_ns, events.max_ns, events.pending,
           events.failed);
}

static void behind_a_gate(const char *name, cl_command_queue queue, cl_int status, int reset) {
    cl_event gate = clCreateUserEvent(cl.context, NULL);
    charge(name, queue, gate);
    show(name);
    if (reset) clprof_reset_events();
    CHECK(clSetUserEventStatus(gate, status));
    clFinish(queue);
    CHECK(clReleaseEvent(gate));
    show(name);
}

/* Each step leaves its events unflushed, and is followed by a query of each name. */
static void in_steps(void) {
    cl_command_queue queue = setup_queue(&cl, CL_QUEUE_PROFILING_ENABLE);
    for (int i = 0; i < 101; i++) {
        charge(i % 2 ? "odd" : "even", queue, NULL);
        struct clprof_events events;
        clprof_query_events("odd", &events, sizeof events);
        clprof_query_events("even", &events, sizeof events);
    }
    CHECK(clFinish(queue));
    show("odd");
    charge("dropped", queue, NULL);
    clprof_reset_events();
    CHECK(clFinish(queue));
}

int main(int count, char **arguments) {
    cl = setup_open(TICK_SOURCE);
    tick = setup_kernel(&cl, "tick");
    if (strcmp(arguments[count - 1], "steps") == 0) {
        in_steps();
        return 0;
    }
    cl_command_queue queue = setup_queue(&cl, count > 1 ? 0 : CL_QUEUE_PROFILING_ENABLE);
    show("unknown");
    for (int i = 0; i < 300; i++) charge("track", queue, NULL);
    CHECK(clFinish(queue));
    show("track");
    behind_a_gate("reset", queue, CL_COMPLETE, 1);
    charge("unwaited", queue, NULL);
    CHECK(clprof_report_events(stdout));
    behind_a_gate("failing", queue, -1, 0);
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseKernel(tick));
    setup_close(&cl);
    return 0;
}
