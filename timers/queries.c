/* The calls of clprof.h that read figures back. */
#include "timers/engine.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The caller's structure may be of an older or a newer release. */
static void hand_over(void *to, size_t size, const void *from, size_t known_size) {
    if (!to) return;
    memset(to, 0, size);
    memcpy(to, from, size < known_size ? size : known_size);
}

static bool is_named(const struct engine_row *row, const char *name) {
    return strcmp(row->name, name ? name : "") == 0;
}

/* With a depth of 0, any path that ends in path[0]. */
static bool matches(const struct engine_row *rows, const struct engine_row *row,
                    const char *const *path, size_t depth) {
    if (depth == 0) return is_named(row, path[0]);
    if (row->depth != depth) return false;
    while (is_named(row, path[row->depth - 1])) {
        if (row->parent < 0) return true;
        row = &rows[row->parent];
    }
    return false;
}

struct sum {
    struct clprof_region region;
    int64_t counter;
};

static void add_row(struct clprof_region *sum, const struct engine_row *row) {
    if (row->count > row->recursions &&
        (sum->count == sum->recursions || row->min_ns < sum->min_ns))
        sum->min_ns = row->min_ns;
    if (row->max_ns > sum->max_ns) sum->max_ns = row->max_ns;
    sum->count += row->count;
    sum->recursions += row->recursions;
    sum->total_ns += row->total_ns + row->open_ns;
    sum->self_ns += row->self_ns;
    sum->operations += row->operations;
    sum->bytes += row->bytes;
    sum->open += row->running;
}

static int sum_rows(const char *const *path, size_t depth, const char *event, struct sum *sum) {
    struct engine_snapshot *snapshot = engine->snapshot();
    if (!snapshot) return -ENOMEM;
    size_t counter = 0;
    while (event && counter < snapshot->counter_count &&
           strcmp(snapshot->counter_names[counter], event) != 0)
        counter++;
    bool possible = !event || counter < snapshot->counter_count;
    int result = -ENOENT;
    for (size_t t = 0; possible && t < snapshot->thread_count; t++) {
        const struct engine_thread *thread = &snapshot->threads[t];
        for (size_t i = 0; i < thread->row_count; i++) {
            if (!matches(thread->rows, &thread->rows[i], path, depth)) continue;
            add_row(&sum->region, &thread->rows[i]);
            sum->counter += thread->rows[i].counters[counter];
            result = 0;
        }
    }
    free(snapshot);
    return result;
}

int clprof_query(const char *name, struct clprof_region *region, size_t size) {
    struct sum sum = {0};
    int result = sum_rows(&name, 0, NULL, &sum);
    hand_over(region, size, &sum.region, sizeof sum.region);
    return result;
}

int clprof_query_path(const char *const *path, size_t depth, struct clprof_region *region,
                      size_t size) {
    struct sum sum = {0};
    int result = path && depth ? sum_rows(path, depth, NULL, &sum) : -ENOENT;
    hand_over(region, size, &sum.region, sizeof sum.region);
    return result;
}

int clprof_query_counter(const char *name, const char *event, int64_t *value) {
    struct sum sum = {0};
    int result = sum_rows(&name, 0, event ? event : "", &sum);
    if (value) *value = sum.counter;
    return result;
}

void clprof_query_memory(struct clprof_memory *memory, size_t size) {
    struct engine_memory all;
    engine->memory(&all);
    hand_over(memory, size, &all.totals, sizeof all.totals);
}

int clprof_query_events(const char *name, struct clprof_events *events, size_t size) {
    struct clprof_events all = {0};
    int result = engine->query_events(name ? name : "", &all);
    hand_over(events, size, &all, sizeof all);
    return result;
}

int clprof_report_events(FILE *stream) {
    return engine->report_events(stream ? stream : stdout);
}
