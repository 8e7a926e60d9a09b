/* Sets a long kernel's stamps beside the host's clock. A trace of short ones cannot show that
 * durations are too low. */
#include "analyzer/base/units.h"
#include "analyzer/json/values.h"
#include "doctor/selftest/tasks.h"

enum {
    TRIES = 3,
    MOST_ITEMS = 1 << 24,
    /* A kernel is long when it takes so much more than a multiple of the driver's latency. */
    LONG_NS = 2000000,
    LATENCIES = 4,
};

static const char source[] = "kernel void spin(global uint *x) {"
                             "    uint value = get_global_id(0);"
                             "    for (int i = 0; i < 1000; i++) value = value * value + 1;"
                             "    if (value == 3) *x = value;"
                             "}";

/* Of the quickest try. Groups of one item spare the driver a compilation for each size. */
static struct times time_launch(cl_command_queue queue, cl_kernel kernel, size_t items) {
    struct times best = {.host_ns = UINT64_MAX};
    for (int i = 0; i < TRIES; i++) {
        cl_event event;
        uint64_t start_ns = now_ns();
        CALL(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &items, &(size_t){1}, 0, NULL, &event);
        CALL(clFinish, queue);
        uint64_t host_ns = now_ns() - start_ns;
        uint64_t device_ns = bench_duration_ns(event);
        if (host_ns < best.host_ns) best = (struct times){host_ns, device_ns};
    }
    return best;
}

void measure_long_kernel(const struct bench *bench, json_t *figures) {
    cl_command_queue queue =
        MAKE(clCreateCommandQueue, bench->context, bench->device, CL_QUEUE_PROFILING_ENABLE);
    cl_kernel kernel = bench_kernel(bench, source, bench_buffer(bench, sizeof(cl_uint)));
    uint64_t long_ns = LONG_NS + LATENCIES * time_launch(queue, kernel, 1).host_ns;
    for (size_t items = 4; items <= MOST_ITEMS; items *= 4) {
        struct times times = time_launch(queue, kernel, items);
        if (times.host_ns < long_ns) continue;
        json_t *both = add_object(figures, "long_kernel");
        set_number(both, "host_ns", times.host_ns);
        set_number(both, "device_ns", times.device_ns);
        return;
    }
}
