/* The plain begin and end: a predicted child, or the current region, with no setting in the way.
 * They are inlined into the entry points, and leave all else to visits.c. */
#ifndef CLPROF_TIMERS_PLAIN_H
#define CLPROF_TIMERS_PLAIN_H

#include "timers/clock.h"
#include "timers/key.h"
#include "timers/stopwatch.h"
#include "timers/traced.h"

static inline bool plain(const struct timers *timers) {
    return timers && timers->plain_version == GET(engine_version);
}

#ifdef __x86_64__
static inline bool plain_clock_works(void) {
    return clock_counts_cycles;
}

/* With no call in it, the plain path saves no registers. */
static inline uint64_t plain_ticks(void) {
    return __builtin_ia32_rdtsc();
}
#else
static inline bool plain_clock_works(void) {
    return true;
}

static inline uint64_t plain_ticks(void) {
    return clock_ticks();
}
#endif

/* Programs repeat themselves, so a begin is first compared with the one that came here before. */
static inline struct node *plain_guess(const struct timers *timers) {
    struct node *node = LIKELY(plain(timers)) ? *timers->guess : NULL;
    return LIKELY(node && node->affix == timers->affix) ? node : NULL;
}

/* Where the order varies, the name's address suggests the region that it meant here last time,
 * which spares measuring and hashing it. The caller still compares the contents. */
static inline struct node **plain_hint_place(const struct timers *timers, const char *name) {
    uint64_t key = (uintptr_t)name + (uintptr_t)timers->current * 3;
    return &timers->hints[(key * 0x9e3779b97f4a7c15U >> 32) & timers->hint_mask];
}

static inline struct node *plain_hint(const struct timers *timers, const char *name) {
    struct node *node = plain(timers) ? *plain_hint_place(timers, name) : NULL;
    return node && node->parent == timers->current && node->affix == timers->affix ? node : NULL;
}

static inline struct node *plain_current(const struct timers *timers) {
    return LIKELY(plain(timers) && GET(timers->current->level) == 1) ? timers->current : NULL;
}

static inline void plain_start_unguessed(struct timers *timers, struct node *node) {
    *timers->guess = node;
    stopwatch_start(timers, node, plain_ticks);
}

static inline void plain_end(struct timers *timers, struct node *node) {
    uint64_t now = stopwatch_stop(timers, node, plain_ticks);
    if (engine_wants_span(timers, node)) engine_span(node, node->begin_ticks, now);
}

/* These do the whole begin or end, or nothing and return false. With a `size` of NULL the name is
 * terminated. */
ALWAYS_INLINE bool plain_names(const struct node *node, const char *name, const size_t *size) {
    return node && (size ? key_is_n(node, name, *size) : key_is(node, name));
}

ALWAYS_INLINE bool plain_try_begin(const char *name, const size_t *size) {
    struct timers *timers = engine_self;
    struct node *node = plain_guess(timers);
    if (LIKELY(plain_names(node, name, size))) {
        stopwatch_start(timers, node, plain_ticks);
        return true;
    }
    node = plain_hint(timers, name);
    if (!plain_names(node, name, size)) return false;
    plain_start_unguessed(timers, node);
    return true;
}

ALWAYS_INLINE bool plain_try_end(const char *name, const size_t *size) {
    struct timers *timers = engine_self;
    struct node *node = plain_current(timers);
    if (UNLIKELY(!plain_names(node, name, size))) return false;
    plain_end(timers, node);
    return true;
}

#endif
