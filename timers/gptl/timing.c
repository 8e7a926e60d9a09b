/* GPTL's timing calls. Options, GPTLinitialize and GPTLfinalize belong to one thread, while no
 * other is timing. */
#include "timers/gptl/timing.h"

#include "timers/clock.h"
#include "timers/engine.h"
#include "timers/gptl/gptl.h"
#include "timers/gptl/memory.h"
#include "timers/gptl/options.h"
#include "timers/gptl/status.h"
#include "timers/output/group.h"
#include "timers/symbols.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>

static struct {
    bool measures; /* its own time, or the memory */
    atomic_bool disabled;
    int clock;
    double clock_offset, overhead; /* seconds */
    pthread_t first_thread;
} gptl;

/* ---- The route of starts and stops under options that watch them ---- */

typedef int timer_call(const char *name, size_t size);

/* Not inlined, which keeps a call under GPTLabort_on_error short. */
__attribute__((noinline)) static int measure(timer_call *call, const char *what,
                                             struct string name) {
    bool measured = options[GPTLprofile_ovhd];
    double start = measured ? clprof_now() : 0;
    int error = call(name.data, name.size);
    if (measured) gptl.overhead += clprof_now() - start;
    if (!error && !gptl.disabled && options[GPTLdopr_memusage])
        memory_report_growth(what, name, options[GPTLmem_growth]);
    return error ? status_failed() : 0;
}

static inline int watch(timer_call *call, const char *what, struct string name) {
    if (!status.initialized) return 0;
    if (!gptl.measures || !pthread_equal(pthread_self(), gptl.first_thread))
        return call(name.data, name.size) ? status_failed() : 0;
    return measure(call, what, name);
}

static int watch_begin(const char *name, size_t size) {
    return watch(engine->begin, "Begin", (struct string){name, size});
}

static int watch_end(const char *name, size_t size) {
    return watch(engine->end, "End", (struct string){name, size});
}

static int watch_begin_terminated(const char *name) {
    return watch_begin(name, strlen(name));
}

static int watch_end_terminated(const char *name) {
    return watch_end(name, strlen(name));
}

static const struct engine watched = {.begin = watch_begin,
                                      .end = watch_end,
                                      .begin_terminated = watch_begin_terminated,
                                      .end_terminated = watch_end_terminated};

const struct engine *timing_route = &watched;

double clprof_gptl_overhead_v1(void) {
    return options[GPTLprofile_ovhd] ? gptl.overhead : -1;
}

/* ---- Setting up ---- */

int GPTLsetutr(int option) {
    if (status_require_uninitialized(__func__)) return -1;
    if (option < GPTLgettimeofday || option > GPTLplacebo)
        return STATUS_ERROR("GPTLsetutr: there is no clock %d", option);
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
    if (status_require_uninitialized(__func__)) return -1;
    options_start_counters();
    gptl.clock_offset = clock_offset(gptl.clock);
    gptl.first_thread = pthread_self();
    status.initialized = true;
    (void)status_may_warn(); /* learns the rank while MPI tells it */
    gptl.measures = options[GPTLprofile_ovhd] || options[GPTLdopr_memusage];
    if (!status.aborts && !gptl.measures) timing_route = engine;
    return 0;
}

int GPTLfinalize(void) {
    if (status_require_initialized(__func__)) return -1;
    engine->end_all();
    engine->reset();
    engine->set_prefix("", 0);
    engine->set_thread_prefix("", 0);
    GPTLenable();
    GPTLreset_errors();
    options_reset();
    memset(&gptl, 0, sizeof gptl);
    status.initialized = false;
    timing_route = &watched;
    return 0;
}

int GPTLreset(void) {
    if (status_require_initialized(__func__)) return -1;
    if (engine_v2)
        engine_v2->zero(NULL);
    else
        engine->reset();
    return 0;
}

int GPTLreset_timer(const char *name) {
    if (status_require_initialized(__func__) || status_require_v2(__func__)) return -1;
    engine_v2->zero(name);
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

/* ---- Timing ---- */

int GPTLstart(const char *name) {
    return timing_route->begin_terminated(name);
}

int GPTLstop(const char *name) {
    return timing_route->end_terminated(name);
}

int GPTLstartf(const char *name, int length) {
    return timing_route->begin(name, timing_size(length));
}

int GPTLstopf(const char *name, int length) {
    return timing_route->end(name, timing_size(length));
}

int GPTLstartstop_valsf(const char *name, int length, double seconds, int calls) {
    if (!status.initialized) return 0;
    return status_result(engine->add_time(name, timing_size(length), seconds, timing_size(calls)));
}

int GPTLstartstop_vals(const char *name, double seconds, int calls) {
    return GPTLstartstop_valsf(name, (int)strlen(name), seconds, calls);
}

int GPTLstartstop_val(const char *name, double seconds) {
    return GPTLstartstop_vals(name, seconds, 1);
}

int GPTLprefix_setf(const char *prefix, int length) {
    if (!status.initialized) return 0;
    (timing_in_parallel() ? engine->set_thread_prefix : engine->set_prefix)(prefix,
                                                                            timing_size(length));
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
    if (status_require_initialized(__func__)) return -1;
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
    failed |= status_result(mpi_abi_barrier(comm));
    return GPTLstop(name) | failed;
}
