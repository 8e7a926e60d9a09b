/* What the program has chosen for the whole process. Each thread works from a copy, which it
 * renews when the version has changed. */
#ifndef CLPROF_TIMERS_SETTINGS_H
#define CLPROF_TIMERS_SETTINGS_H

#include "timers/engine.h"
#include "timers/names.h"

#include <stdatomic.h>

struct settings {
    int values[ENGINE_SETTINGS];
    const struct clprof_name *prefix; /* NULL without one */
    uint64_t resets, pauses;          /* an odd number of pauses: the trace is paused */
    size_t counter_count;
    int markers;
};

/* Changes with every setting, and is never 0. */
extern __attribute__((visibility("hidden"))) _Atomic uint64_t engine_version;
extern __attribute__((visibility("hidden"))) struct settings engine_settings; /* under the lock */
extern __attribute__((visibility("hidden"))) const struct engine_tracer *_Atomic engine_tracer;

/* As in struct engine. */
void engine_set(enum engine_setting setting, int value);
int engine_adjust(enum engine_setting setting, int change);
void engine_set_prefix(const char *prefix, size_t size);

#endif
