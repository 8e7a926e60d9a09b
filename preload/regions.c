/* The back end for regions: it joins the timers to the trace. The timers may be this library's own,
 * or those of a libclprof-timers.so that was loaded before it. */
#include "preload/base/backend.h"
#include "preload/core/call.h"
#include "preload/core/process.h"
#include "preload/opencl/opencl.h"
#include "timers/engine.h"

/* With the timers' limit for each path, this keeps the outer regions on the timeline for long, and
 * leaves the size budget to the commands. */
enum { MAX_SPANS = 1000000, MAX_LOCATED_REGIONS = 2048 };

static _Atomic uint32_t span_count;
static atomic_bool is_located[MAX_LOCATED_REGIONS];

static uint32_t recording_thread(void) {
    process_start_recording();
    window_is_open(false); /* a window may keep the trace paused from its first region */
    struct thread *thread = tracer.off ? NULL : thread_self();
    return thread ? thread_id(thread) : 0;
}

static uint32_t define_region(uint32_t parent, struct string name) {
    PRESERVE_ERRNO;
    return define(&(struct record){.kind = RECORD_REGION, .region = {0, parent, name}});
}

__attribute__((noinline)) static void locate(struct thread *thread, uint32_t region) {
    static struct function function = {REGION_SITE_FUNCTION, 0};
    if (this_thread.in_tracer) return;
    ENTER_TRACER;
    is_located[region] = true;
    struct caller caller = CALLER;
    site_get(&(struct site_record){.function = function_id(&function),
                                   .stack = stack_capture(&thread->stack, &caller),
                                   .region = region},
             NULL, NULL);
}

static bool add_span(uint32_t region, uint64_t begin_ticks, uint64_t end_ticks) {
    struct thread *thread = tracer.off ? NULL : thread_self();
    if (!thread || span_count++ >= MAX_SPANS) return false;
    if (region < MAX_LOCATED_REGIONS && !RELAXED_LOAD(is_located[region])) locate(thread, region);
    struct region_span_record span = {region, thread_id(thread), begin_ticks,
                                      end_ticks - begin_ticks};
    thread_emit(thread, &(struct ring_slot){RECORD_REGION_SPAN, .region_span = span});
    return true;
}

static void pause_by_call(bool paused) {
    process_start_recording();
    window_pause(paused);
}

static void attach(void) {
    static const struct engine_tracer services = {recording_thread,   define_region,
                                                  add_span,           pause_by_call,
                                                  opencl_name_buffer, opencl_untraced_function};
    engine->attach(&services);
}

static void write_totals(void (*emit)(const struct record *record)) {
    engine->collect(emit);
}

/* The totals then cover the same parts of the run as the commands. */
static void pause_totals(bool paused) {
    engine->trace_paused(paused);
}

static void after_fork(void) {
    span_count = 0;
    memset(is_located, 0, sizeof is_located);
    engine->forget_trace();
}

BACKEND(.load = attach, .write_totals = write_totals, .pause = pause_totals,
        .after_fork = after_fork);
