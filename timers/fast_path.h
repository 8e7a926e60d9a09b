/* The usual begin and end: a region that has come at this point before, with no setting that needs
 * attention. They are inlined into the entry points and call nothing, so that those need no stack
 * frame. regions.c handles every other case. */
#pragma once

#include "timers/visits.h"

/* ---- Comparing a name with a node's base name, without strlen() or memcmp() ---- */

#ifdef __x86_64__
#include <emmintrin.h>

/* Whether KEY_SIZE bytes are equal where the mask has bits. */
static inline bool key_equal(const char *aligned_key, const char *name, uint32_t mask) {
    __m128i low, high;
    /* The loads are hidden from the compiler and its sanitizers, since they may be out of bounds.
     */
    __asm__("movdqu (%2), %0; movdqu 16(%2), %1" : "=&x"(low), "=x"(high) : "r"(name) : "memory");
    const __m128i *key = (const __m128i *)aligned_key;
    uint32_t same = (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(low, key[0])) |
                    (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(high, key[1])) << 16;
    return (same & mask) == mask;
}

/* With a `size` of NULL the name is terminated. Like strcmp(), this reads past the end of a name,
 * so it gives false for one near the end of a page, as it does for a long name and for NULL. */
ALWAYS_INLINE bool key_matches(const struct node *node, const char *name, const size_t *size) {
    enum { PAGE = 4096 };
    if (size && node->base_size != *size) return false;
    int shift = size ? 1 : 0; /* takes the terminator's bit out of a mask */
    size_t offset = (uintptr_t)name % PAGE;
    if (UNLIKELY(!name || offset > PAGE - KEY_SIZE)) return false;
    if (LIKELY(node->base_size < KEY_SIZE))
        return key_equal(node->key, name, node->key_mask >> shift);
    return node->tail_mask && offset <= PAGE - 2 * KEY_SIZE &&
           key_equal(node->key, name, UINT32_MAX) &&
           key_equal(node->tail, name + KEY_SIZE, node->tail_mask >> shift);
}
#else
static inline bool key_matches(const struct node *node, const char *name, const size_t *size) {
    (void)node, (void)name, (void)size;
    return false;
}
#endif

/* ---- Candidates for the node. The caller still compares the name. ---- */

static inline bool fast_path_is_open(const struct timers *timers) {
    return timers && timers->fast_version == GET(engine_version);
}

/* Programs repeat themselves, so the first candidate is the region that came next last time. */
static inline struct node *fast_path_predicted(const struct timers *timers) {
    struct node *node = LIKELY(fast_path_is_open(timers)) ? *timers->prediction : NULL;
    return LIKELY(node && node->affix == timers->affix) ? node : NULL;
}

/* Where the order varies, a cache gives the region that the name's address meant under this parent
 * last time, which saves measuring and hashing the name. */
static inline struct node **fast_path_cache_slot(const struct timers *timers, const char *name) {
    uint64_t key = (uintptr_t)name + (uintptr_t)timers->current * 3;
    return &timers->cache[(key * 0x9e3779b97f4a7c15U >> 32) & timers->cache_mask];
}

static inline struct node *fast_path_cached(const struct timers *timers, const char *name) {
    struct node *node = *fast_path_cache_slot(timers, name);
    return node && node->parent == timers->current && node->affix == timers->affix ? node : NULL;
}

/* An end can only mean the current region. The root and a recursion have another level than 1. */
static inline bool fast_path_may_end(const struct timers *timers) {
    return fast_path_is_open(timers) && GET(timers->current->level) == 1;
}

/* ---- Begin and end ---- */

static inline void fast_path_start_unpredicted(struct timers *timers, struct node *node) {
    *timers->prediction = node;
    visit_start_clocks(timers, node, clock_fast_ticks);
}

static inline void fast_path_stop(struct timers *timers, struct node *node) {
    uint64_t now = visit_stop_clocks(timers, node, clock_fast_ticks);
    if (engine_wants_span(timers, node)) engine_span(node, GET(node->begin_ticks), now);
}

/* These two do the whole begin or end, or do nothing and return false. */
ALWAYS_INLINE bool fast_path_begin(const char *name, const size_t *size) {
    struct timers *timers = engine_self;
    struct node *node = fast_path_predicted(timers);
    if (LIKELY(node && key_matches(node, name, size))) {
        visit_start_clocks(timers, node, clock_fast_ticks);
        return true;
    }
    node = fast_path_is_open(timers) ? fast_path_cached(timers, name) : NULL;
    if (!node || !key_matches(node, name, size)) return false;
    fast_path_start_unpredicted(timers, node);
    return true;
}

ALWAYS_INLINE bool fast_path_end(const char *name, const size_t *size) {
    struct timers *timers = engine_self;
    if (UNLIKELY(!fast_path_may_end(timers) || !key_matches(timers->current, name, size)))
        return false;
    fast_path_stop(timers, timers->current);
    return true;
}
