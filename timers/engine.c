/* The top of the engine: its table, what it does at load, and what it does in a forked child. */
#include "timers/engine.h"

#include "timers/allocations.h"
#include "timers/events.h"
#include "timers/lock.h"
#include "timers/messages.h"
#include "timers/queries.h"
#include "timers/regions.h"
#include "timers/symbols.h"
#include "timers/threads.h"
#include "timers/tools.h"
#include "timers/traced.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

static const struct engine own = {
    .begin = engine_begin,
    .begin_excluded = engine_begin_excluded,
    .end = engine_end,
    .begin_terminated = engine_begin_terminated,
    .end_terminated = engine_end_terminated,
    .handle = engine_handle,
    .begin_handle = engine_begin_handle,
    .end_handle = engine_end_handle,
    .end_all = engine_end_all,
    .add_time = engine_add_time,
    .add_interval = engine_add_interval,
    .count = engine_count,
    .set = engine_set,
    .adjust = engine_adjust,
    .set_prefix = engine_set_prefix,
    .set_thread_prefix = engine_set_thread_prefix,
    .snapshot = engine_snapshot,
    .sum = engine_sum,
    .thread_sum = engine_thread_sum,
    .thread_names = engine_thread_names,
    .last_thread = engine_last_thread,
    .reset = engine_reset,
    .allocated = engine_allocated,
    .freed = engine_freed,
    .memory = engine_memory,
    .find_counter = engine_find_counter,
    .add_counter = engine_add_counter,
    .use_markers = engine_use_markers,
    .charge_event = engine_charge_event,
    .query_events = engine_query_events,
    .report_events = engine_report_events,
    .reset_events = engine_reset_events,
    .tracer = engine_attached,
    .attach = engine_attach,
    .current_region = engine_current_region,
    .trace_paused = engine_trace_paused,
    .collect = engine_collect,
    .forget_trace = engine_forget_trace,
};

static const struct engine_v2 own_v2 = {
    .latest = engine_latest,
    .zero = engine_zero,
    .failed_ends = engine_failed_ends,
    .ends_out_of_order = engine_ends_out_of_order,
    .warn_on_rank0_only = engine_warn_on_rank0_only,
    .may_warn = engine_may_warn,
};

const struct engine *engine = &own;
const struct engine_v2 *engine_v2 = &own_v2;

const struct engine *clprof_engine_v1(void) {
    return engine;
}

const struct engine_v2 *clprof_engine_v2(void) {
    return engine_v2;
}

/* Lets the child go on timing, without the threads, counters and drivers of its parent. */
static void after_fork(void) {
    engine_threads_after_fork();
    engine_tools_after_fork();
    engine_events_after_fork();
    engine_version++;
}

struct search {
    const char *paths[8];
    size_t count;
};

/* Lists this project's libraries that were loaded before this one. dlsym(RTLD_DEFAULT) would miss
 * those that came with RTLD_LOCAL, as they do under ctypes and as a layer. */
static int list_earlier(struct dl_phdr_info *object, size_t size, void *argument) {
    (void)size;
    struct search *search = argument;
    if (symbols_segment_of(object, &own)) return 1;
    if (strncmp(basename(object->dlpi_name), "libclprof", strlen("libclprof")) == 0)
        search->paths[search->count++] = object->dlpi_name;
    return search->count == sizeof search->paths / sizeof *search->paths;
}

/* Runs before the tracer's constructor, which attaches to the table chosen here. */
__attribute__((constructor(101))) static void choose_engine(void) {
    int saved_errno = errno;
    struct search search = {0};
    dl_iterate_phdr(list_earlier, &search);
    for (size_t i = 0; i < search.count && engine == &own; i++) {
        void *library = dlopen(search.paths[i], RTLD_LAZY | RTLD_NOLOAD);
        if (!library) continue;
        const struct engine *(*table)(void) = dlsym(library, "clprof_engine_v1");
        const struct engine_v2 *(*table_v2)(void) = dlsym(library, "clprof_engine_v2");
        if (table) engine = table();
        if (table) engine_v2 = table_v2 ? table_v2() : NULL;
        dlclose(library);
    }
    if (engine == &own) engine_at_fork(after_fork);
    errno = saved_errno;
}
