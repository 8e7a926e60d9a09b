/* The plain begin and end: a predicted child, or the current region, with no setting in the way.
 * For the timers of the calling thread. */
#ifndef CLPROF_TIMERS_PLAIN_H
#define CLPROF_TIMERS_PLAIN_H

#include "timers/clock.h"
#include "timers/parts.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* A watch is halted before the clock is read, and gets its ticks afterwards. A reader takes the
 * time, then `ticks`, then `since`, so it can miss a stretch but never counts one too many. */
static inline uint64_t watch_halt(struct watch *watch) {
    uint64_t since = GET(watch->since);
    PUT(watch->since, 0);
    return since;
}

static inline bool plain(const struct timers *timers) {
    return timers && timers->plain_version == GET(engine_version);
}

#ifdef __x86_64__
#include <emmintrin.h>

static inline bool plain_clock_works(void) {
    return clock_counts_cycles;
}

/* With no call in it, the plain path saves no registers. */
static inline uint64_t plain_ticks(void) {
    return __builtin_ia32_rdtsc();
}

/* Whether KEY_SIZE bytes are equal where the mask has bits. */
static inline bool plain_equal(const char *aligned_key, const char *name, uint32_t mask) {
    __m128i low, high;
    /* Hidden from the compiler and its sanitizers, for which this may be out of bounds. */
    __asm__("movdqu (%2), %0; movdqu 16(%2), %1" : "=&x"(low), "=x"(high) : "r"(name) : "memory");
    const __m128i *key = (const __m128i *)aligned_key;
    uint32_t same = (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(low, key[0])) |
                    (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(high, key[1])) << 16;
    return (same & mask) == mask;
}

/* Like strcmp() this reads past the end of a name, so the last bytes of a page need care. NULL gets
 * false. `shift` is 1 to leave out the terminator. */
static inline bool plain_matches(const struct node *node, const char *name, int shift) {
    enum { PAGE = 4096 };
    size_t offset = (uintptr_t)name % PAGE;
    if (UNLIKELY(!name || offset > PAGE - KEY_SIZE)) return false;
    if (LIKELY(node->bare_size < KEY_SIZE))
        return plain_equal(node->key, name, node->key_mask >> shift);
    return node->tail_mask && offset <= PAGE - 2 * KEY_SIZE &&
           plain_equal(node->key, name, UINT32_MAX) &&
           plain_equal(node->tail, name + KEY_SIZE, node->tail_mask >> shift);
}
#else
static inline bool plain_clock_works(void) {
    return true;
}

static inline uint64_t plain_ticks(void) {
    return clock_ticks();
}

static inline bool plain_matches(const struct node *node, const char *name, int shift) {
    (void)node, (void)name, (void)shift;
    return false;
}
#endif

/* These two may say no to a name that is equal. */
static inline bool plain_is(const struct node *node, const char *name) {
    return plain_matches(node, name, 0);
}

static inline bool plain_is_n(const struct node *node, const char *name, size_t size) {
    return node->bare_size == size && plain_matches(node, name, 1);
}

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

/* `node` is a child of the current region. */
static inline uint64_t plain_start(struct timers *timers, struct node *node,
                                   uint64_t (*ticks)(void)) {
    struct node *parent = timers->current;
    uint64_t since = watch_halt(&parent->self), now = ticks();
    ADD(parent->self.ticks, now - since);
    PUT(node->level, 1);
    PUT(node->total.since, now);
    PUT(node->self.since, now);
    node->begin_ticks = now;
    timers->current = node;
    timers->guess = &node->first;
    return now;
}

static inline void plain_start_unguessed(struct timers *timers, struct node *node) {
    *timers->guess = node;
    plain_start(timers, node, plain_ticks);
}

static inline void plain_next_visit(struct node *node, uint64_t ticks) {
    uint64_t previous = GET(node->latest_ticks);
    if (UNLIKELY(previous < GET(node->min_ticks))) PUT(node->min_ticks, previous);
    if (UNLIKELY((int64_t)previous > (int64_t)GET(node->max_ticks))) PUT(node->max_ticks, previous);
    PUT(node->latest_ticks, ticks);
}

/* `node` is the current region. */
static inline uint64_t plain_stop(struct timers *timers, struct node *node,
                                  uint64_t (*ticks)(void)) {
    uint64_t total_since = watch_halt(&node->total), self_since = watch_halt(&node->self);
    uint64_t now = ticks(), total = GET(node->total.ticks) + (now - total_since);
    PUT(node->total.ticks, total);
    ADD(node->self.ticks, now - self_since);
    plain_next_visit(node, total - GET(node->ended_ticks));
    PUT(node->ended_ticks, total);
    PUT(node->level, 0);
    ADD(node->count, 1);
    PUT(node->parent->self.since, now);
    timers->current = node->parent;
    timers->guess = &node->following;
    return now;
}

static inline void plain_span(const struct timers *timers, struct node *node, uint64_t now) {
    if (UNLIKELY(timers->traced && node->spans < MAX_SPANS_OF_PATH))
        engine_span(node, node->begin_ticks, now);
}

static inline void plain_end(struct timers *timers, struct node *node) {
    plain_span(timers, node, plain_stop(timers, node, plain_ticks));
}

/* These do the whole begin or end, or nothing and return false. With a `size` of NULL the name is
 * terminated. */
#define PLAIN_INLINE __attribute__((always_inline)) static inline

PLAIN_INLINE bool plain_names(const struct node *node, const char *name, const size_t *size) {
    return node && (size ? plain_is_n(node, name, *size) : plain_is(node, name));
}

PLAIN_INLINE bool plain_try_begin(const char *name, const size_t *size) {
    struct timers *timers = engine_self;
    struct node *node = plain_guess(timers);
    if (LIKELY(plain_names(node, name, size))) {
        plain_start(timers, node, plain_ticks);
        return true;
    }
    node = plain_hint(timers, name);
    if (!plain_names(node, name, size)) return false;
    plain_start_unguessed(timers, node);
    return true;
}

PLAIN_INLINE bool plain_try_end(const char *name, const size_t *size) {
    struct timers *timers = engine_self;
    struct node *node = plain_current(timers);
    if (UNLIKELY(!plain_names(node, name, size))) return false;
    plain_end(timers, node);
    return true;
}

#endif
