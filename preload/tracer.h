/* The tracer's state in this process: its settings, whether it records, and who it is. */
#ifndef CLPROF_PRELOAD_TRACER_H
#define CLPROF_PRELOAD_TRACER_H

#include "format/records.h"
#include "format/settings.h"
#include "preload/lock.h"
#include "preload/warn.h"

#define EXPORT __attribute__((visibility("default")))

/* What is hidden needs no detour through the global offset table. */
#define INTERNAL extern __attribute__((visibility("hidden")))

struct tracer {
    struct settings settings; /* constant once tracer_prepare() has returned */
    atomic_bool used;         /* tracer_prepare() has been called */
    atomic_bool started;
    struct lock starting;
    atomic_bool off;         /* CLPROF_RANKS leaves this rank out, or there can be no collector */
    _Atomic uint32_t routes; /* enum route */
    _Atomic uint64_t lost_records;
    uint64_t start_ns, start_unix_ns;
    char start_folder[PATH_MAX];

    /* Guards additions to every table of definitions, sites, stacks, threads and handles. It is
     * never held while calling a driver, the dynamic loader or an unwinder. See also forks.h. */
    struct lock tables;
};

INTERNAL struct tracer tracer;

/* The process's life starts now: at load, and in a forked child. */
void tracer_note_start_time(void);

/* Reads the settings, once. Makes no file and no thread. call_begin() does it. */
void tracer_prepare(void);

/* Creates the trace and the collector, unless that is done. For the first context, region or MPI
 * call. Keeps errno. */
void tracer_start(void);

/* Starts, records rank and size, renames the trace, and applies CLPROF_RANKS. */
void tracer_set_rank(uint32_t rank, uint32_t size, const char *library);

/* Counts something that could not be recorded. */
static inline void tracer_lose(void) {
    atomic_fetch_add_explicit(&tracer.lost_records, 1, memory_order_relaxed);
}

#endif
