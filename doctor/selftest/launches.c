/* What a launch costs, by the host's clock, and what the stamps of an empty kernel read. */
#include "analyzer/base/units.h"
#include "analyzer/json/values.h"
#include "doctor/selftest/tasks.h"

#include <math.h>

enum {
    BATCH = 100, /* launches before a clFinish */
    LEAST_ROUNDS = 9,
    MOST_ROUNDS = 199,
    ROUNDS_NS = 700000000,
};

/* The ways to launch are the sums of these. */
enum { FLAG = 1, EVENT = 2, WAYS = 4 };

struct launches {
    cl_kernel kernel;
    cl_command_queue queues[2]; /* without and with the flag */
    size_t rounds;
    int64_t each_ns[WAYS][MOST_ROUNDS];
    size_t stamped;
    cl_ulong last_start_ns;
    int64_t durations_ns[MOST_ROUNDS * BATCH], periods_ns[MOST_ROUNDS * BATCH];
};

static int by_value(const void *a, const void *b) {
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static int64_t sort_for_median(int64_t *values, size_t count) {
    qsort(values, count, sizeof *values, by_value);
    return values[count / 2];
}

/* Reads all four, as the tracer does. */
static void read_stamps(struct launches *launches, cl_event event) {
    cl_ulong ns[4] = {0};
    for (cl_uint i = 0; i < 4; i++)
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + i, sizeof *ns, &ns[i], NULL);
    launches->periods_ns[launches->stamped] = (int64_t)(ns[2] - launches->last_start_ns);
    launches->durations_ns[launches->stamped++] = (int64_t)(ns[3] - ns[2]);
    launches->last_start_ns = ns[2];
}

static int64_t time_batch(struct launches *launches, int way) {
    cl_command_queue queue = launches->queues[way & FLAG];
    cl_event events[BATCH];
    uint64_t start_ns = now_ns();
    for (int i = 0; i < BATCH; i++)
        CALL(clEnqueueNDRangeKernel, queue, launches->kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL,
             way & EVENT ? &events[i] : NULL);
    CALL(clFinish, queue);
    for (int i = 0; way & EVENT && i < BATCH; i++) {
        if (way & FLAG) read_stamps(launches, events[i]);
        CALL(clReleaseEvent, events[i]);
    }
    return (int64_t)(now_ns() - start_ns) / BATCH;
}

/* The ways take turns in a random order, so that all see the same noise. */
static void take_turns(struct launches *launches) {
    for (int way = 0; way < WAYS; way++) time_batch(launches, way);
    launches->stamped = 0;
    uint64_t end_ns = now_ns() + ROUNDS_NS;
    for (size_t round = 0; round < LEAST_ROUNDS || (round < MOST_ROUNDS && now_ns() < end_ns);
         launches->rounds = ++round)
        for (int turn = 0, order = g_random_int_range(0, WAYS); turn < WAYS; turn++)
            launches->each_ns[turn ^ order][round] = time_batch(launches, turn ^ order);
}

/* The median of the rounds' differences; or 0 if its 95% interval, by the sign test, holds 0. */
static uint64_t added_ns(const struct launches *launches, int with, int without) {
    int64_t differences[MOST_ROUNDS];
    size_t count = launches->rounds;
    for (size_t i = 0; i < count; i++)
        differences[i] = launches->each_ns[with][i] - launches->each_ns[without][i];
    int64_t median = sort_for_median(differences, count);
    return differences[(size_t)((double)count / 2 - sqrt((double)count))] > 0 ? median : 0;
}

/* The least step between sorted spans of the device's clock, or UINT64_MAX if all are equal. A
 * tick that is no whole number of nanoseconds gives pairs of spans that differ by one. */
static uint64_t least_step_ns(const int64_t *spans, size_t count) {
    uint64_t least = UINT64_MAX, last = 0;
    for (size_t i = 1; i < count; i++) {
        uint64_t step = (uint64_t)spans[i] - (uint64_t)spans[i - 1];
        if (step > 1 || (step == 1 && last == 1)) least = MIN(least, step);
        last = step ?: last;
    }
    return least;
}

void measure_launches(const struct bench *bench, json_t *figures) {
    static struct launches launches;
    launches.kernel = bench_kernel(bench, "kernel void nothing(global int *x) {}",
                                   bench_buffer(bench, sizeof(cl_int)));
    launches.queues[0] = MAKE(clCreateCommandQueue, bench->context, bench->device, 0);
    launches.queues[FLAG] =
        MAKE(clCreateCommandQueue, bench->context, bench->device, CL_QUEUE_PROFILING_ENABLE);
    take_turns(&launches);
    set_number(figures, "flag_ns", added_ns(&launches, FLAG, 0));
    set_number(figures, "event_ns", added_ns(&launches, FLAG | EVENT, FLAG));
    set_number(figures, "flag_with_event_ns", added_ns(&launches, FLAG | EVENT, EVENT));
    set_number(figures, "launch_ns", sort_for_median(launches.each_ns[0], launches.rounds) ?: 1);
    json_t *by_stamps = json_object_get(figures, "by_stamps");
    set_number(by_stamps, "floor_ns", sort_for_median(launches.durations_ns, launches.stamped));
    sort_for_median(launches.periods_ns, launches.stamped);
    uint64_t step_ns = MIN(least_step_ns(launches.durations_ns, launches.stamped),
                           least_step_ns(launches.periods_ns, launches.stamped));
    if (step_ns != UINT64_MAX) set_number(by_stamps, "resolution_ns", step_ns);
}
