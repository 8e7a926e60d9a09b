#include "analyzer/compare/run_set.h"

#include "analyzer/base/each.h"

#include <math.h>
#include <string.h>

const char *const metric_names[METRIC_COUNT] = {
    [METRIC_TIME] = "time",
    [METRIC_LAUNCHES] = "launches",
    [METRIC_REGION_TIME] = "region_time",
    [METRIC_BYTES] = "bytes",
    [METRIC_PEAK_BYTES] = "peak_bytes",
    [METRIC_LEAKED_BYTES] = "leaked_bytes",
    [METRIC_HOST_TIME] = "host_time",
    [METRIC_MEAN_TIME] = "mean_time",
    [METRIC_FIRST_TIME] = "first_time",
    [METRIC_TRANSFER_TIME] = "transfer_time",
    [METRIC_BUILD_TIME] = "build_time",
};

static double *per_run(const struct run_set *set, double value) {
    double *values = g_new(double, set->run_count);
    for (size_t run = 0; run < set->run_count; run++) values[run] = value;
    return values;
}

static void group_free(void *data) {
    struct launch_group *group = data;
    g_free(group->global);
    g_free(group->local);
    g_free(group->caller);
    g_free(group->path);
    g_free(group->lines);
    g_free(group->count);
    g_free(group->steady_ns);
    g_free(group->error);
    g_free(group);
}

static void kernel_free(void *data) {
    struct kernel_figures *kernel = data;
    g_free(kernel->name);
    g_free(kernel->label);
    g_free(kernel->options);
    g_ptr_array_unref(kernel->groups);
    g_free(kernel);
}

static void series_free(void *data) {
    struct series *series = data;
    g_free(series->name);
    g_free(series->caller);
    g_free(series->values);
    g_free(series);
}

struct run_set *run_set_new(size_t run_count) {
    struct run_set *set = g_new0(struct run_set, 1);
    set->run_count = run_count;
    set->runs = g_new0(struct run_facts, run_count);
    set->kernels = g_ptr_array_new_with_free_func(kernel_free);
    set->series = g_ptr_array_new_with_free_func(series_free);
    return set;
}

struct kernel_figures *run_set_add_kernel(struct run_set *set) {
    struct kernel_figures *kernel = g_new0(struct kernel_figures, 1);
    kernel->groups = g_ptr_array_new_with_free_func(group_free);
    g_ptr_array_add(set->kernels, kernel);
    return kernel;
}

struct launch_group *run_set_add_group(const struct run_set *set, struct kernel_figures *kernel) {
    struct launch_group *group = g_new0(struct launch_group, 1);
    group->count = per_run(set, 0);
    group->steady_ns = per_run(set, NAN);
    group->error = per_run(set, 0);
    g_ptr_array_add(kernel->groups, group);
    return group;
}

struct series *run_set_add_series(struct run_set *set, enum metric metric) {
    struct series *series = g_new0(struct series, 1);
    series->metric = metric;
    series->values = per_run(set, metric_is_time(metric) && metric != METRIC_HOST_TIME ? NAN : 0);
    g_ptr_array_add(set->series, series);
    return series;
}

void run_set_free(struct run_set *set) {
    if (!set) return;
    for (size_t run = 0; run < set->run_count; run++) {
        g_free(set->runs[run].devices);
        g_free(set->runs[run].corrected);
    }
    g_free(set->runs);
    g_ptr_array_unref(set->kernels);
    g_ptr_array_unref(set->series);
    g_free(set);
}

struct launches run_set_launches(const struct run_set *set, const GPtrArray *groups) {
    struct launches sums = {per_run(set, 0), per_run(set, NAN), per_run(set, 0), 0};
    double timed_runs = 0;
    for (size_t run = 0; run < set->run_count; run++) {
        double timed = 0;
        double error_ns = 0;
        FOR_EACH (const struct launch_group, group, groups) {
            sums.count[run] += group->count[run];
            if (isnan(group->steady_ns[run])) continue;
            double total_ns = group->count[run] * group->steady_ns[run];
            timed += group->count[run];
            sums.total_ns[run] += total_ns;
            error_ns = hypot(error_ns, total_ns * group->error[run]);
        }
        if (timed == 0) continue;
        timed_runs++;
        sums.each_ns[run] = sums.total_ns[run] / timed;
        if (error_ns > 0) sums.error = hypot(sums.error, error_ns / sums.total_ns[run]);
    }
    /* Each run and each site picks its timed launches on its own, so the errors are independent. */
    if (timed_runs > 0) sums.error /= timed_runs;
    return sums;
}

void launches_clear(struct launches *launches) {
    g_free(launches->count);
    g_free(launches->each_ns);
    g_free(launches->total_ns);
}

struct sample run_set_sample(const struct run_set *set, const double *values, double *space) {
    size_t count = 0;
    for (size_t run = 0; run < set->run_count; run++) {
        if (!isnan(values[run])) space[count++] = values[run];
    }
    return (struct sample){space, count};
}
