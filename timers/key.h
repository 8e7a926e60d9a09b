/* Compares a name with a node's, without measuring it and without a call. */
#ifndef CLPROF_TIMERS_KEY_H
#define CLPROF_TIMERS_KEY_H

#include "timers/node.h"

static inline void key_set(struct node *node, const struct clprof_name *bare) {
    node->bare = bare;
    node->bare_size = bare->size;
    char both[2 * KEY_SIZE] = "";
    bool fits = bare->size < sizeof both;
    if (fits) memcpy(both, bare->text, bare->size);
    memcpy(node->key, both, KEY_SIZE);
    memcpy(node->tail, both + KEY_SIZE, KEY_SIZE);
    uint64_t mask = fits ? (UINT64_C(2) << bare->size) - 1 : UINT32_MAX;
    node->key_mask = (uint32_t)mask;
    node->tail_mask = (uint32_t)(mask >> KEY_SIZE);
}

#ifdef __x86_64__
#include <emmintrin.h>

/* Whether KEY_SIZE bytes are equal where the mask has bits. */
static inline bool key_equal(const char *aligned_key, const char *name, uint32_t mask) {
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
static inline bool key_matches(const struct node *node, const char *name, int shift) {
    enum { PAGE = 4096 };
    size_t offset = (uintptr_t)name % PAGE;
    if (UNLIKELY(!name || offset > PAGE - KEY_SIZE)) return false;
    if (LIKELY(node->bare_size < KEY_SIZE))
        return key_equal(node->key, name, node->key_mask >> shift);
    return node->tail_mask && offset <= PAGE - 2 * KEY_SIZE &&
           key_equal(node->key, name, UINT32_MAX) &&
           key_equal(node->tail, name + KEY_SIZE, node->tail_mask >> shift);
}
#else
static inline bool key_matches(const struct node *node, const char *name, int shift) {
    (void)node, (void)name, (void)shift;
    return false;
}
#endif

/* These two may say no to a name that is equal. */
static inline bool key_is(const struct node *node, const char *name) {
    return key_matches(node, name, 0);
}

static inline bool key_is_n(const struct node *node, const char *name, size_t size) {
    return node->bare_size == size && key_matches(node, name, 1);
}

#endif
