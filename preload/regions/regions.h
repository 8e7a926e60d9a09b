/* Joins the region timers to the trace. The timers may be this library's own, or those of a
 * libclprof-timers.so that was loaded before it. */
#ifndef CLPROF_PRELOAD_REGIONS_REGIONS_H
#define CLPROF_PRELOAD_REGIONS_REGIONS_H

#include "timers/engine.h"

/* At load. Makes no file and no thread. */
void regions_start(void);

/* The REGION id of the path that is open on this thread, or 0. May call define(). */
static inline uint32_t regions_current(void) {
    return engine->current_region();
}

/* Emits the REGION_TOTALs since the last call, open regions included. May call define(). */
static inline void regions_collect(void (*emit)(const struct record *)) {
    engine->collect(emit);
}

/* Keeps the totals to the same phases of the run as the commands. May be repeated. */
static inline void regions_paused(bool paused) {
    engine->trace_paused(paused);
}

/* In a forked child, whose trace starts from nothing. */
void regions_forget(void);

#endif
