/* The calls of clprof.h that read figures back. */
#include "timers/engine.h"

#include <errno.h>
#include <string.h>

/* The caller's structure may be of an older or a newer release. */
static void hand_over(void *to, size_t size, const void *from, size_t known_size) {
    if (!to) return;
    memset(to, 0, size);
    memcpy(to, from, size < known_size ? size : known_size);
}

static int sum_name(const char *name, const char *event, struct engine_sum *sum) {
    return engine->sum((const char *[]){name ? name : ""}, 0, event, sum);
}

int clprof_query(const char *name, struct clprof_region *region, size_t size) {
    struct engine_sum sum = {0};
    int result = sum_name(name, NULL, &sum);
    hand_over(region, size, &sum.region, sizeof sum.region);
    return result;
}

int clprof_query_path(const char *const *path, size_t depth, struct clprof_region *region,
                      size_t size) {
    struct engine_sum sum = {0};
    bool valid = path && depth;
    for (size_t i = 0; valid && i < depth; i++) valid = path[i];
    int result = valid ? engine->sum(path, depth, NULL, &sum) : -ENOENT;
    hand_over(region, size, &sum.region, sizeof sum.region);
    return result;
}

int clprof_query_counter(const char *name, const char *event, int64_t *value) {
    struct engine_sum sum = {0};
    int result = sum_name(name, event ? event : "", &sum);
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
