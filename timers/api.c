/* The calls of clprof.h that record. All reach the engine in use through its table, but for the
 * plain begin and end, which apply only when that engine is this copy. */
#include "timers/plain.h"

#include <errno.h>
#include <string.h>

static size_t length_of(const char *text) {
    return text ? strlen(text) : 0;
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

/* Stands apart so that the plain path needs no stack frame. */
__attribute__((noinline)) static void by_length(int (*call)(const char *, size_t),
                                                const char *name) {
    call(or_empty(name), length_of(name));
}

void clprof_begin(const char *name) {
    if (!plain_try_begin(name, NULL)) by_length(engine->begin, name);
}

void clprof_end(const char *name) {
    if (!plain_try_end(name, NULL)) by_length(engine->end, name);
}

void clprof_begin_n(const char *name, size_t length) {
    if (!plain_try_begin(name, &length)) engine->begin(or_empty(name), name ? length : 0);
}

void clprof_end_n(const char *name, size_t length) {
    if (!plain_try_end(name, &length)) engine->end(or_empty(name), name ? length : 0);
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
    return (double)clock_read_ns(CLOCK_MONOTONIC) / 1e9;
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
