/* What the program has chosen for the whole process. Each thread works from a copy of its own, so
 * that a begin or an end takes no lock. */
#pragma once

#include "timers/names.h"

#include <stdatomic.h>

struct settings {
    int values[ENGINE_SETTINGS];
    const struct clprof_name *prefix; /* NULL without one */
    uint64_t resets;                  /* how many there have been */
    uint64_t pause_changes;           /* odd while the trace is paused */
    int markers;
    size_t counter_count;
    const char *counter_names[ENGINE_MAX_COUNTERS];
};

extern __attribute__((visibility("hidden"))) struct settings engine_settings; /* under the lock */
extern __attribute__((visibility("hidden"))) const struct engine_tracer *_Atomic engine_tracer;

/* Never 0. Whoever changes the two above increments it, which tells each thread to renew its copy.
 * The increment pairs with the loads in engine_enter() and fast_path_is_open(). */
extern __attribute__((visibility("hidden"))) _Atomic uint64_t engine_version;

static inline bool engine_is_paused(const struct settings *settings) {
    return settings->pause_changes % 2;
}

/* As in struct engine. */
void engine_set(enum engine_setting setting, int value);
int engine_adjust(enum engine_setting setting, int change);
void engine_set_prefix(const char *prefix, size_t size);
