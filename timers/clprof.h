/* clprof's region timers. See clprof(3).
 *
 *     cc app.c $(pkg-config --cflags --libs clprof)
 *
 * Any thread may call any function, but not from a signal handler. Names are copied, and compared
 * by content. Compile with -DCLPROF_DISABLE to remove every call and the need for the library. */
#ifndef CLPROF_H
#define CLPROF_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A name that has been looked up once. Valid on every thread, until the process ends. */
typedef const struct clprof_name *clprof_handle;

/* Later releases add members at the end of these structures, so calls take their size. */
struct clprof_region {
    uint64_t count, recursions; /* visits that have ended; those among them that were recursive */
    uint64_t total_ns, self_ns; /* with the time so far of a visit that is still open */
    uint64_t min_ns, max_ns;
    uint64_t operations, bytes; /* counted in the region itself, not in its children */
    uint64_t open;              /* on how many threads it is open now */
};

struct clprof_memory {
    uint64_t allocations, frees;
    int64_t live_bytes, peak_bytes;
};

struct clprof_events {
    uint64_t count, total_ns, min_ns, max_ns; /* END less START of the finished events */
    uint64_t pending;                         /* not finished yet */
    uint64_t failed;                          /* ended in an error, or have no times */
};

enum { CLPROF_LIKWID = 1, CLPROF_NVTX = 2 };

#ifndef CLPROF_DISABLE
#pragma GCC visibility push(default)

/* ---- Regions: each thread has its own tree. ---- */

void clprof_begin(const char *name);
void clprof_end(const char *name);

/* For names without a terminator. */
void clprof_begin_n(const char *name, size_t length);
void clprof_end_n(const char *name, size_t length);

clprof_handle clprof_handle_of(const char *name);
void clprof_begin_handle(clprof_handle handle);
void clprof_end_handle(clprof_handle handle);

/* Begins a region whose time is left out of its direct parent's total. */
void clprof_begin_excluded(const char *name);

/* Adds time that was measured elsewhere to a region under the current one. With 0 calls it extends
 * the latest call. */
void clprof_add_time(const char *name, double seconds, uint64_t calls);

/* Seconds on the monotonic clock, and one call from such a moment until now. Intervals may overlap;
 * they are at the top of the tree. */
double clprof_now(void);
void clprof_add_interval(const char *name, double start);

/* Add to the current region of this thread. */
void clprof_count_operations(uint64_t operations);
void clprof_count_bytes(uint64_t bytes);

/* ---- What is recorded: for the whole process, but for the thread prefix. ---- */

/* Text in front of every later name, the process's first. NULL or "" clears it. */
void clprof_set_prefix(const char *prefix);
void clprof_set_thread_prefix(const char *prefix);

/* No region begins while the detail level (at first 0) is above its limit, deeper than the depth
 * limit, or while there have been more disables than enables. At first there are no limits. */
void clprof_adjust_detail(int change);
void clprof_set_detail_limit(int limit);
void clprof_set_depth_limit(int limit);
void clprof_disable(void);
void clprof_enable(void);

/* Counts a PAPI event in every later visit; mirrors regions as CLPROF_LIKWID markers or CLPROF_NVTX
 * ranges. They return 0, or a negative errno value after one line on stderr; timing goes on. */
int clprof_add_counter(const char *event);
int clprof_use_markers(int markers);

/* ---- Results. A query returns 0, or -ENOENT with the figures all zero. ---- */

/* One name, summed over its paths and over all threads. */
int clprof_query(const char *name, struct clprof_region *region, size_t size);

/* One path, such as {"ocean", "halo"}, summed over all threads. */
int clprof_query_path(const char *const *path, size_t depth, struct clprof_region *region,
                      size_t size);

int clprof_query_counter(const char *name, const char *event, int64_t *value);

/* Prints the regions of every thread, and host memory if it was tracked. A NULL stream or path
 * means stdout. They return 0 or a negative errno value. */
int clprof_report(FILE *stream);
int clprof_report_file(const char *path);

/* Sets the regions' figures to zero; open regions stay open. A trace keeps the whole run. */
void clprof_reset(void);

/* ---- Host memory, as the program declares it. ---- */

void clprof_allocated(const char *site, uint64_t bytes);
void clprof_freed(uint64_t bytes);
void clprof_query_memory(struct clprof_memory *memory, size_t size);

/* ---- Device time of chosen OpenCL events, with or without the tracer. ---- */

/* Takes a cl_event and returns at once, with 0 or a negative errno value. The caller may release
 * the event. Without the tracer its queue needs CL_QUEUE_PROFILING_ENABLE. */
int clprof_charge_event(const char *name, void *event);

/* A query never waits. A report waits for the events that are pending. */
int clprof_query_events(const char *name, struct clprof_events *events, size_t size);
int clprof_report_events(FILE *stream);
void clprof_reset_events(void);

/* ---- The tracer. Without it these do nothing. ---- */

/* Leaves a phase of the run out of the trace. Pauses do not nest. */
void clprof_pause(void);
void clprof_resume(void);

/* Takes a cl_mem or an SVM pointer. Reports show its later transfers under this name. */
void clprof_name_buffer(const void *buffer, const char *name);

#pragma GCC visibility pop
#else

/* Arguments are not evaluated, yet count as used. Queries give zeros. */
#define CLPROF_IGNORE(a) ((void)(0 && ((void)(a), 0)))
#define CLPROF_IGNORE2(a, b) (CLPROF_IGNORE(a), CLPROF_IGNORE(b))

static inline int clprof_zero(void *result, size_t size) {
    for (size_t i = 0; result && i < size; i++) ((unsigned char *)result)[i] = 0;
    return 0;
}

#define clprof_begin(name) CLPROF_IGNORE(name)
#define clprof_end(name) CLPROF_IGNORE(name)
#define clprof_begin_n(name, length) CLPROF_IGNORE2(name, length)
#define clprof_end_n(name, length) CLPROF_IGNORE2(name, length)
#define clprof_handle_of(name) (CLPROF_IGNORE(name), (clprof_handle)0)
#define clprof_begin_handle(handle) CLPROF_IGNORE(handle)
#define clprof_end_handle(handle) CLPROF_IGNORE(handle)
#define clprof_begin_excluded(name) CLPROF_IGNORE(name)
#define clprof_add_time(name, seconds, calls) (CLPROF_IGNORE(name), CLPROF_IGNORE2(seconds, calls))
#define clprof_now() 0.0
#define clprof_add_interval(name, start) CLPROF_IGNORE2(name, start)
#define clprof_count_operations(operations) CLPROF_IGNORE(operations)
#define clprof_count_bytes(bytes) CLPROF_IGNORE(bytes)
#define clprof_set_prefix(prefix) CLPROF_IGNORE(prefix)
#define clprof_set_thread_prefix(prefix) CLPROF_IGNORE(prefix)
#define clprof_adjust_detail(change) CLPROF_IGNORE(change)
#define clprof_set_detail_limit(limit) CLPROF_IGNORE(limit)
#define clprof_set_depth_limit(limit) CLPROF_IGNORE(limit)
#define clprof_disable() ((void)0)
#define clprof_enable() ((void)0)
#define clprof_add_counter(event) (CLPROF_IGNORE(event), clprof_zero(0, 0))
#define clprof_use_markers(markers) (CLPROF_IGNORE(markers), clprof_zero(0, 0))
#define clprof_query(name, region, size) (CLPROF_IGNORE(name), clprof_zero(region, size))
#define clprof_query_path(path, depth, region, size)                                               \
    (CLPROF_IGNORE2(path, depth), clprof_zero(region, size))
#define clprof_query_counter(name, event, value)                                                   \
    (CLPROF_IGNORE2(name, event), clprof_zero(value, sizeof(int64_t)))
#define clprof_report(stream) (CLPROF_IGNORE(stream), clprof_zero(0, 0))
#define clprof_report_file(path) (CLPROF_IGNORE(path), clprof_zero(0, 0))
#define clprof_reset() ((void)0)
#define clprof_allocated(site, bytes) CLPROF_IGNORE2(site, bytes)
#define clprof_freed(bytes) CLPROF_IGNORE(bytes)
#define clprof_query_memory(memory, size) ((void)clprof_zero(memory, size))
#define clprof_charge_event(name, event) (CLPROF_IGNORE2(name, event), clprof_zero(0, 0))
#define clprof_query_events(name, events, size) (CLPROF_IGNORE(name), clprof_zero(events, size))
#define clprof_report_events(stream) (CLPROF_IGNORE(stream), clprof_zero(0, 0))
#define clprof_reset_events() ((void)0)
#define clprof_pause() ((void)0)
#define clprof_resume() ((void)0)
#define clprof_name_buffer(buffer, name) CLPROF_IGNORE2(buffer, name)

#endif

#ifdef __cplusplus
}
#endif

#endif
