/* The life of a thread's timers: its first call, its copy of the settings, its exit, and fork. */
#pragma once

#include "timers/tree.h"

struct timers *engine_synchronize(void); /* the slow half of engine_enter() */

/* This thread's timers, up to date with the settings; NULL when out of memory. */
static inline struct timers *engine_enter(void) {
    struct timers *timers = engine_self;
    return LIKELY(timers && timers->version == GET(engine_version)) ? timers : engine_synchronize();
}

/* The name with the thread's prefixes and suffix, valid until the next call. It has no data when
 * out of memory. */
struct string engine_full_name(struct timers *timers, struct string base);

/* As in struct engine. */
void engine_set_thread_prefix(const char *prefix, size_t size);
void engine_end_all(void);

void engine_threads_after_fork(void); /* in the child */
