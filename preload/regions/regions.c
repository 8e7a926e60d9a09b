#include "preload/regions/regions.h"

#include "preload/definitions.h"
#include "preload/gate.h"
#include "preload/opencl/buffers.h"
#include "preload/opencl/queues.h"
#include "preload/thread.h"

#include <errno.h>

/* With the engine's limit for each path, this keeps the outer regions on the timeline for long, and
 * leaves the size budget to the commands. */
enum { MAX_SPANS = 1000000 };

static _Atomic uint32_t span_count;

static uint32_t this_thread(void) {
    tracer_prepare();
    tracer_start();
    gate_is_open(false); /* a window may keep the trace paused from its first region */
    struct thread *thread = tracer.off ? NULL : thread_self();
    return thread ? thread_id(thread) : 0;
}

static uint32_t define_region(uint32_t parent, struct string name) {
    int saved_errno = errno;
    uint32_t id =
        define(&(struct record){.kind = RECORD_REGION, .region = {.parent = parent, .name = name}});
    errno = saved_errno;
    return id;
}

static bool add_span(uint32_t region, uint64_t begin_ticks, uint64_t end_ticks) {
    struct thread *thread = tracer.off ? NULL : thread_self();
    if (!thread || atomic_fetch_add_explicit(&span_count, 1, memory_order_relaxed) >= MAX_SPANS)
        return false;
    thread_emit(&(struct event){
        .kind = RECORD_REGION_SPAN,
        .region_span = {region, thread_id(thread), begin_ticks, end_ticks - begin_ticks}});
    return true;
}

void regions_start(void) {
    static const struct engine_tracer lent = {this_thread,  define_region, add_span,
                                              tracer_pause, buffers_name,  opencl_below};
    engine->attach(&lent);
}

void regions_forget(void) {
    span_count = 0;
    engine->forget_trace();
}
