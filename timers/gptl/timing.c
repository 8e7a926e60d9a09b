/* GPTL's options and timing calls. Options, GPTLinitialize and GPTLfinalize belong to one thread,
 * while no other is timing. */
#include "timers/gptl/timing.h"

#include "timers/clock.h"
#include "timers/engine.h"
#include "timers/gptl/gptl.h"
#include "timers/output/group.h"
#include "timers/symbols.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* Between these lie options for figures derived from PAPI's counters. */
enum { FIRST_DERIVED = 17, LAST_DERIVED = 26, LAST_OPTION = 53 };

/* A PAPI event whose code the program has asked for. */
struct event {
    struct event *next;
    int code;
    bool wanted;
    char name[];
};

static struct {
    bool initialized, abort_on_error, measures_overhead;
    bool fast_path; /* initialized, and neither of the other two is set */
    bool appends;
    atomic_bool disabled;
    int clock;
    double clock_offset, overhead; /* seconds */
    pthread_t first_thread;
    struct event *events; /* in the order of asking */
} gptl;

int timing_result(int error) {
    if (error && gptl.abort_on_error) exit(EXIT_FAILURE);
    return error ? -1 : 0;
}

int timing_require_initialized(const char *function) {
    return gptl.initialized ? 0 : TIMING_ERROR("%s: GPTLinitialize has not been called", function);
}

static int require_uninitialized(const char *function) {
    if (!gptl.initialized) return 0;
    return TIMING_ERROR("%s: GPTLinitialize has already been called", function);
}

int GPTLevent_name_to_code(const char *name, int *code) {
    if (engine->find_counter(name, code)) return timing_result(-1);
    struct event **last = &gptl.events;
    for (; *last; last = &(*last)->next)
        if ((*last)->code == *code) return 0;
    size_t name_size = strlen(name) + 1;
    *last = calloc(1, sizeof(struct event) + name_size);
    if (!*last) return timing_result(-1);
    (*last)->code = *code;
    memcpy((*last)->name, name, name_size);
    return 0;
}

int timing_counter_count(void) {
    int count = 0;
    for (const struct event *event = gptl.events; event; event = event->next)
        count += event->wanted;
    return count;
}

int GPTLprint_mode_query(void) {
    return gptl.appends ? GPTLprint_append : GPTLprint_write;
}

int GPTLprint_mode_set(int mode) {
    if (mode != GPTLprint_write && mode != GPTLprint_append)
        return TIMING_ERROR("GPTLprint_mode_set: there is no mode %d", mode);
    gptl.appends = mode == GPTLprint_append;
    return 0;
}

/* CIME ends the run when an option is refused, so one that cannot be served only warns. */
static int set_other_option(int option, int value) {
    for (struct event *event = gptl.events; event; event = event->next) {
        if (event->code != option) continue;
        event->wanted = value;
        return 0;
    }
    if (option == GPTLcpu && value)
        output_warn("GPTLsetoption: timers have no CPU times; GPTLstamp gives the process's");
    if (option >= FIRST_DERIVED && option <= LAST_DERIVED && value)
        output_warn("GPTLsetoption: derived event %d is not counted; ask for its PAPI events",
                    option);
    if (option >= 0 && option <= GPTLdopr_quotes) return 0;
    if (option >= GPTLprint_mode && option <= LAST_OPTION) return 0;
    return TIMING_ERROR(
        "GPTLsetoption: %d is neither an option nor a code from GPTLevent_name_to_code", option);
}

int GPTLsetoption(int option, int value) {
    if (require_uninitialized(__func__)) return -1;
    switch (option) {
    case GPTLabort_on_error: gptl.abort_on_error = value; return 0;
    case GPTLdepthlimit: engine->set(ENGINE_DEPTH_LIMIT, value); return 0;
    case GPTLprofile_ovhd: gptl.measures_overhead = value; return 0;
    case GPTLprint_mode:
        /* Outside the fork this number is the table's size. */
        if (value == GPTLprint_write || value == GPTLprint_append) GPTLprint_mode_set(value);
        return 0;
    default: return set_other_option(option, value);
    }
}

int GPTLsetutr(int option) {
    if (require_uninitialized(__func__)) return -1;
    if (option < GPTLgettimeofday || option > GPTLplacebo)
        return TIMING_ERROR("GPTLsetutr: there is no clock %d", option);
    gptl.clock = option;
    return 0;
}

/* The chosen clock is read once, for its origin. Stamps then follow the clock of the timers, so
 * that neither MPI_Finalize nor a change of the date falls between two of them. */
static double clock_offset(int clock) {
    if (clock == GPTLgettimeofday) return clock_seconds(CLOCK_REALTIME) - clprof_now();
    if (clock != GPTLmpiwtime || !mpi_abi_running()) return 0;
    double (*wtime)(void) = symbols_find("PMPI_Wtime");
    return wtime ? wtime() - clprof_now() : 0;
}

int GPTLinitialize(void) {
    if (require_uninitialized(__func__)) return -1;
    for (struct event *event = gptl.events; event; event = event->next)
        if (event->wanted) engine->add_counter(event->name);
    gptl.clock_offset = clock_offset(gptl.clock);
    gptl.first_thread = pthread_self();
    gptl.initialized = true;
    gptl.fast_path = !gptl.abort_on_error && !gptl.measures_overhead;
    return 0;
}

int GPTLfinalize(void) {
    if (timing_require_initialized(__func__)) return -1;
    engine->end_all();
    engine->reset();
    engine->set_prefix("", 0);
    engine->set_thread_prefix("", 0);
    engine->set(ENGINE_DEPTH_LIMIT, INT_MAX);
    GPTLenable();
    for (struct event *next; gptl.events; gptl.events = next) {
        next = gptl.events->next;
        free(gptl.events);
    }
    memset(&gptl, 0, sizeof gptl);
    return 0;
}

int GPTLreset(void) {
    if (timing_require_initialized(__func__)) return -1;
    engine->reset();
    return 0;
}

int GPTLenable(void) {
    if (atomic_exchange(&gptl.disabled, false)) engine->adjust(ENGINE_DISABLED, -1);
    return 0;
}

int GPTLdisable(void) {
    if (!atomic_exchange(&gptl.disabled, true)) engine->adjust(ENGINE_DISABLED, 1);
    return 0;
}

double clprof_gptl_overhead_v1(void) {
    return gptl.measures_overhead ? gptl.overhead : -1;
}

typedef int timer_call(const char *name, size_t size);

static int measure(timer_call *call, const char *name, size_t size) {
    if (!pthread_equal(pthread_self(), gptl.first_thread)) return call(name, size);
    double start = clprof_now();
    int error = call(name, size);
    gptl.overhead += clprof_now() - start;
    return error;
}

/* These two are not inlined, so that the usual call is a jump into the engine, with no stack frame.
 */
__attribute__((noinline)) static int time_name(timer_call *call, const char *name, size_t size) {
    if (!gptl.initialized) return 0;
    return timing_result(gptl.measures_overhead ? measure(call, name, size) : call(name, size));
}

__attribute__((noinline)) static int time_terminated(timer_call *call, const char *name) {
    return time_name(call, name, strlen(name));
}

static size_t size_of(int length) {
    return length > 0 ? (size_t)length : 0;
}

int GPTLstart(const char *name) {
    return gptl.fast_path ? engine->begin_terminated(name) : time_terminated(engine->begin, name);
}

int GPTLstop(const char *name) {
    return gptl.fast_path ? engine->end_terminated(name) : time_terminated(engine->end, name);
}

int GPTLstartf(const char *name, int length) {
    if (gptl.fast_path) return engine->begin(name, size_of(length));
    return time_name(engine->begin, name, size_of(length));
}

int GPTLstopf(const char *name, int length) {
    if (gptl.fast_path) return engine->end(name, size_of(length));
    return time_name(engine->end, name, size_of(length));
}

int GPTLstart_handle(const char *name, void *handle) {
    (void)handle;
    return GPTLstart(name);
}

int GPTLstop_handle(const char *name, void *handle) {
    (void)handle;
    return GPTLstop(name);
}

int GPTLstartf_handle(const char *name, int length, void *handle) {
    (void)handle;
    return GPTLstartf(name, length);
}

int GPTLstopf_handle(const char *name, int length, void *handle) {
    (void)handle;
    return GPTLstopf(name, length);
}

int GPTLinit_handle(const char *name, void *handle) {
    (void)name, (void)handle;
    return 0;
}

int GPTLstartstop_valsf(const char *name, int length, double seconds, int calls) {
    if (!gptl.initialized) return 0;
    return timing_result(engine->add_time(name, size_of(length), seconds, size_of(calls)));
}

int GPTLstartstop_vals(const char *name, double seconds, int calls) {
    return GPTLstartstop_valsf(name, (int)strlen(name), seconds, calls);
}

int GPTLstartstop_val(const char *name, double seconds) {
    return GPTLstartstop_vals(name, seconds, 1);
}

int GPTLprefix_setf(const char *prefix, int length) {
    if (!gptl.initialized) return 0;
    (timing_in_parallel() ? engine->set_thread_prefix : engine->set_prefix)(prefix,
                                                                            size_of(length));
    return 0;
}

int GPTLprefix_set(const char *prefix) {
    return GPTLprefix_setf(prefix, (int)strlen(prefix));
}

int GPTLprefix_unset(void) {
    return GPTLprefix_setf("", 0);
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int GPTLstamp(double *wall, double *usr, double *sys) {
    *wall = *usr = *sys = 0;
    if (timing_require_initialized(__func__)) return -1;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    *wall = clprof_now() + gptl.clock_offset;
    *usr = seconds_of(usage.ru_utime);
    *sys = seconds_of(usage.ru_stime);
    return 0;
}

int(GPTLbarrier)(uintptr_t comm, const char *name) {
    if (!group_of(comm).parallel) return 0;
    int failed = GPTLstart(name);
    failed |= timing_result(mpi_abi_barrier(comm));
    return GPTLstop(name) | failed;
}
