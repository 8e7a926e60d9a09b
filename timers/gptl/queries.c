/* GPTL's calls that read figures back. */
#include "printers/cells.h"
#include "timers/engine.h"
#include "timers/gptl/gptl.h"
#include "timers/gptl/options.h"
#include "timers/gptl/status.h"

#include <string.h>

static int no_such_timer(const char *function, const char *name) {
    return STATUS_ERROR("%s: that thread has no timer \"%s\"", function, name);
}

static int sum_of(const char *function, const char *name, int thread,
                  struct engine_thread_sum *sum) {
    *sum = (struct engine_thread_sum){0};
    if (status_require_initialized(function)) return -1;
    return engine->thread_sum(thread, name, sum) ? no_such_timer(function, name) : 0;
}

static void copy_counters(const struct engine_thread_sum *sum, long long *counters, int capacity) {
    for (int i = 0; counters && i < capacity && i < (int)sum->counter_count; i++)
        counters[i] = sum->counters[i];
}

int GPTLquery(const char *name, int thread, int *count, int *running, double *seconds, double *usr,
              double *sys, long long *counters, int capacity) {
    struct engine_thread_sum sum;
    int result = sum_of(__func__, name, thread, &sum);
    *count = status_int(sum.count);
    *running = sum.running;
    *seconds = cell_seconds(sum.total_ns);
    *usr = *sys = 0;
    copy_counters(&sum, counters, capacity);
    return result;
}

int GPTLquerycounters(const char *name, int thread, long long *counters) {
    struct engine_thread_sum sum;
    int result = sum_of(__func__, name, thread, &sum);
    copy_counters(&sum, counters, options_counter_count());
    return result;
}

int GPTLget_wallclock(const char *name, int thread, double *seconds) {
    struct engine_thread_sum sum;
    int result = sum_of(__func__, name, thread, &sum);
    *seconds = cell_seconds(sum.total_ns);
    return result;
}

int GPTLget_wallclock_latest(const char *name, int thread, double *seconds) {
    *seconds = 0;
    if (status_require_initialized(__func__) || status_require_v2(__func__)) return -1;
    uint64_t ns = 0;
    if (engine_v2->latest(thread, name, &ns)) return no_such_timer(__func__, name);
    *seconds = cell_seconds(ns);
    return 0;
}

int GPTLget_count(const char *name, int thread, int *count) {
    struct engine_thread_sum sum;
    int result = sum_of(__func__, name, thread, &sum);
    *count = status_int(sum.count);
    return result;
}

int GPTLget_eventvalue(const char *name, const char *event, int thread, double *value) {
    struct engine_thread_sum sum;
    *value = 0;
    if (sum_of(__func__, name, thread, &sum)) return -1;
    for (size_t i = 0; i < sum.counter_count; i++) {
        if (strcmp(sum.counter_names[i], event) != 0) continue;
        *value = (double)sum.counters[i];
        return 0;
    }
    return STATUS_ERROR("%s: %s is not being counted", __func__, event);
}

int GPTLget_threadwork(const char *name, double *longest, double *imbalance) {
    *longest = *imbalance = 0;
    if (status_require_initialized(__func__)) return -1;
    int threads = engine->last_thread() + 1;
    uint64_t longest_ns = 0, all_ns = 0;
    bool found = false;
    for (int thread = 0; thread < threads; thread++) {
        struct engine_thread_sum sum;
        found |= engine->thread_sum(thread, name, &sum) == 0;
        all_ns += sum.total_ns;
        if (sum.total_ns > longest_ns) longest_ns = sum.total_ns;
    }
    *longest = cell_seconds(longest_ns);
    *imbalance = *longest - cell_seconds(all_ns) / threads;
    if (found) return 0;
    return STATUS_ERROR("%s: there is no timer \"%s\"", __func__, name);
}

int GPTLget_nregions(int thread, int *count) {
    *count = 0;
    if (status_require_initialized(__func__)) return -1;
    *count = status_int(engine->thread_names(thread, SIZE_MAX, NULL));
    return 0;
}

int GPTLget_regionname(int thread, int index, char *name, int capacity) {
    if (status_require_initialized(__func__)) return -1;
    const char *found = NULL;
    if (index >= 0) engine->thread_names(thread, (size_t)index, &found);
    if (capacity > 0) strncpy(name, found ? found : "", (size_t)capacity);
    if (found) return 0;
    return STATUS_ERROR("%s: that thread has no timer number %d", __func__, index);
}
