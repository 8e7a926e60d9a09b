/* The timers of each thread: their life, and their copy of the settings. Only its own thread
 * changes one, but for the members that are under the lock. */
#ifndef CLPROF_TIMERS_THREADS_H
#define CLPROF_TIMERS_THREADS_H

#include "timers/node.h"
#include "timers/settings.h"

/* Never freed: a thread that has ended leaves them to the next new one. */
struct timers {
    /* Equal to engine_version while nothing but the plain path is needed. */
    uint64_t plain_version;
    struct node *current;
    struct node **guess;             /* where the next begin is predicted, and will be remembered */
    const struct clprof_name *affix; /* stands for its prefixes and suffix; NULL without any */
    bool traced;
    /* Where to look when the guess is wrong: see plain_hint(). Never empty. */
    struct node **hints, *first_hint;
    size_t hint_mask;

    uint64_t synced_version;
    struct settings settings;         /* as of the latest sync; changed under the lock */
    const struct clprof_name *prefix; /* the thread's own; NULL without one */
    char suffix[4];
    char *full_name; /* the buffer of engine_full_name() */
    size_t full_name_capacity;
    uint64_t ignored;   /* summed over the expected ends */
    uint32_t unusual;   /* open visits that are excluded, counted or marked */
    struct slot *slots; /* of tree.c */
    size_t slot_count, slots_used;
    struct node *last;              /* the newest */
    struct node *spare, *spare_end; /* room for further nodes */
    _Atomic uint32_t trace_thread;
    struct hardware *hardware; /* of counters.c */
    bool knows_likwid;
    bool is_main, in_use, uncollected; /* under the lock */
    int omp_number; /* at its first call; 0 without OpenMP, or if another thread has that one */
    int number;     /* as in struct engine_thread; under the lock */

    struct timers *_Atomic next;
    struct node root;
    struct node_rest root_rest;
};

extern __attribute__((visibility("hidden"))) struct timers *_Atomic engine_threads;

/* NULL before the thread's first call, and always in the copy of the engine that is not in use. */
extern __attribute__((visibility("hidden"))) _Thread_local struct timers *engine_self
    __attribute__((tls_model("initial-exec")));

/* This thread's timers, up to date with the settings; NULL when out of memory. */
struct timers *engine_enter(void);

/* Opens or shuts the plain path, after a change in what it cannot handle. */
void engine_update_plain(struct timers *timers);

/* With the thread's prefixes and suffix, until its next call; no data when out of memory. */
struct string engine_full_name(struct timers *timers, struct string bare);

/* The caller's timers as engine_enter() gives them, and its full form of a name. */
static inline struct timers *engine_enter_with(struct string bare, struct string *full) {
    struct timers *timers = engine_enter();
    *full = timers && timers->affix ? engine_full_name(timers, bare) : bare;
    return !full->data && full->size ? NULL : timers;
}

/* Whether the settings let a region begin there. */
static inline bool engine_records_under(const struct timers *timers, const struct node *parent) {
    const int *values = timers->settings.values;
    return !values[ENGINE_DISABLED] && values[ENGINE_DETAIL] <= values[ENGINE_DETAIL_LIMIT] &&
           (int)parent->depth < values[ENGINE_DEPTH_LIMIT];
}

void engine_set_thread_prefix(const char *prefix, size_t size);
void engine_forget_threads(void); /* in a forked child */

#endif
