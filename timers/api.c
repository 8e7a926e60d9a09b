/* The calls of clprof.h, except for its report. They reach the engine through its table. The fast
 * path is the exception, and is closed in a library whose copy of the engine is not in use. */
#include "timers/engine.h"
#include "timers/fast_path.h"

#include <errno.h>
#include <string.h>

static size_t length_of(const char *text) {
    return text ? strlen(text) : 0;
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

/* ---- Recording ---- */

void clprof_begin(const char *name) {
    if (!fast_path_begin(name, NULL)) engine->begin_terminated(or_empty(name));
}

void clprof_end(const char *name) {
    if (!fast_path_end(name, NULL)) engine->end_terminated(or_empty(name));
}

void clprof_begin_n(const char *name, size_t length) {
    if (!fast_path_begin(name, &length)) engine->begin(or_empty(name), name ? length : 0);
}

void clprof_end_n(const char *name, size_t length) {
    if (!fast_path_end(name, &length)) engine->end(or_empty(name), name ? length : 0);
}

clprof_handle clprof_handle_of(const char *name) {
    return engine->handle(or_empty(name), length_of(name));
}

void clprof_begin_handle(clprof_handle handle) {
    if (handle) engine->begin_handle(handle);
}

void clprof_end_handle(clprof_handle handle) {
    if (handle) engine->end_handle(handle);
}

void clprof_begin_excluded(const char *name) {
    engine->begin_excluded(or_empty(name), length_of(name));
}

void clprof_add_time(const char *name, double seconds, uint64_t calls) {
    engine->add_time(or_empty(name), length_of(name), seconds, calls);
}

double clprof_now(void) {
    return clock_seconds(CLOCK_MONOTONIC);
}

void clprof_add_interval(const char *name, double start) {
    engine->add_interval(or_empty(name), length_of(name), start);
}

void clprof_count_operations(uint64_t operations) {
    engine->count(operations, 0);
}

void clprof_count_bytes(uint64_t bytes) {
    engine->count(0, bytes);
}

void clprof_set_prefix(const char *prefix) {
    engine->set_prefix(prefix, length_of(prefix));
}

void clprof_set_thread_prefix(const char *prefix) {
    engine->set_thread_prefix(prefix, length_of(prefix));
}

void clprof_adjust_detail(int change) {
    engine->adjust(ENGINE_DETAIL, change);
}

void clprof_set_detail_limit(int limit) {
    engine->set(ENGINE_DETAIL_LIMIT, limit);
}

void clprof_set_depth_limit(int limit) {
    engine->set(ENGINE_DEPTH_LIMIT, limit);
}

void clprof_disable(void) {
    engine->adjust(ENGINE_DISABLED, 1);
}

void clprof_enable(void) {
    engine->adjust(ENGINE_DISABLED, -1);
}

int clprof_add_counter(const char *event) {
    return engine->add_counter(or_empty(event));
}

int clprof_use_markers(int markers) {
    return engine->use_markers(markers);
}

void clprof_reset(void) {
    engine->reset();
}

void clprof_allocated(const char *site, uint64_t bytes) {
    engine->allocated(or_empty(site), length_of(site), bytes);
}

void clprof_freed(uint64_t bytes) {
    engine->freed(bytes);
}

int clprof_charge_event(const char *name, void *event) {
    return event ? engine->charge_event(or_empty(name), event) : -EINVAL;
}

void clprof_reset_events(void) {
    engine->reset_events();
}

void clprof_pause(void) {
    const struct engine_tracer *tracer = engine->tracer();
    if (tracer) tracer->pause(true);
}

void clprof_resume(void) {
    const struct engine_tracer *tracer = engine->tracer();
    if (tracer) tracer->pause(false);
}

void clprof_name_buffer(const void *buffer, const char *name) {
    const struct engine_tracer *tracer = engine->tracer();
    if (tracer && buffer) tracer->name_buffer(buffer, or_empty(name));
}

/* ---- Queries ---- */

/* The caller's structure may be of an older or a newer release. */
static void copy_out(void *to, size_t size, const void *from, size_t known_size) {
    if (!to) return;
    memset(to, 0, size);
    memcpy(to, from, size < known_size ? size : known_size);
}

static int sum_name(const char *name, const char *event, struct engine_sum *sum) {
    return engine->sum((const char *[]){or_empty(name)}, 0, event, sum);
}

int clprof_query(const char *name, struct clprof_region *region, size_t size) {
    struct engine_sum sum = {0};
    int result = sum_name(name, NULL, &sum);
    copy_out(region, size, &sum.region, sizeof sum.region);
    return result;
}

int clprof_query_path(const char *const *path, size_t depth, struct clprof_region *region,
                      size_t size) {
    struct engine_sum sum = {0};
    bool valid = path && depth;
    for (size_t i = 0; valid && i < depth; i++) valid = path[i];
    int result = valid ? engine->sum(path, depth, NULL, &sum) : -ENOENT;
    copy_out(region, size, &sum.region, sizeof sum.region);
    return result;
}

int clprof_query_counter(const char *name, const char *event, int64_t *value) {
    struct engine_sum sum = {0};
    int result = sum_name(name, or_empty(event), &sum);
    if (value) *value = sum.counter;
    return result;
}

void clprof_query_memory(struct clprof_memory *memory, size_t size) {
    struct engine_memory all;
    engine->memory(&all);
    copy_out(memory, size, &all.totals, sizeof all.totals);
}

int clprof_query_events(const char *name, struct clprof_events *events, size_t size) {
    struct clprof_events all = {0};
    int result = engine->query_events(or_empty(name), &all);
    copy_out(events, size, &all, sizeof all);
    return result;
}

int clprof_report_events(FILE *stream) {
    return engine->report_events(stream ? stream : stdout);
}
