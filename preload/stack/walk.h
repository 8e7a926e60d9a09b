/* The fast unwinder, for x86-64. It steps through frames by cached rules, and memoizes which
 * words of the stack each answer came from. The answer depends on nothing else, so it still holds
 * when those words are the same, and only needs mending when a function calls from another of its
 * lines. A walk belongs to one thread. */
#pragma once

#include "preload/stack/cfi.h"

#include <stdbool.h>
#include <stddef.h>

/* Where the program called in. */
struct caller {
    void *frame, *address;
};

/* To be evaluated in the function that the program called, which must not return, nor make a tail
 * call, while the value is in use. */
#define CALLER ((struct caller){__builtin_frame_address(0), __builtin_return_address(0)})

enum { WALK_MEMO_BITS = 6, WALK_MEMO_WORDS = 128, WALK_RULE_BITS = 13 };

struct memo {
    const char *frame; /* of the function that the program called; NULL: unused */
    void *stack;       /* the answer, which the user of walk_stack() stores */
    uint32_t count;
    uint32_t offsets[WALK_MEMO_WORDS]; /* from `frame`, in the order that they were read */
    uintptr_t values[WALK_MEMO_WORDS];
    bool is_return[WALK_MEMO_WORDS]; /* the word is the return address of a frame */
};

/* All zero before walk_start(). */
struct walk {
    uintptr_t stack_low, stack_high;
    uint32_t rule_count;
    struct memo memos[1 << WALK_MEMO_BITS];
    struct cached_rule {
        uintptr_t address;
        struct frame_rule rule;
    } rules[1 << WALK_RULE_BITS], last_used[WALK_MEMO_WORDS]; /* by hash, and by depth */
};

/* Ties the walk to the calling thread's stack. */
void walk_start(struct walk *walk);

/* For when a library has been unloaded. */
void walk_clear_caches(struct walk *walk);

static inline struct memo *walk_memo(struct walk *walk, const struct caller *caller) {
    uint64_t mixed = ((uintptr_t)caller->frame ^ (uintptr_t)caller->address) * 0x9e3779b97f4a7c15U;
    return &walk->memos[mixed >> (64 - WALK_MEMO_BITS)];
}

/* Stops at the first difference, so it reads no word that a real walk would not. */
__attribute__((no_sanitize("address"))) static inline bool
memo_matches(const struct memo *memo, const struct caller *caller) {
    const char *frame = caller->frame;
    if (memo->frame != frame) return false;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < memo->count; i++)
        if (*(const uintptr_t *)(frame + memo->offsets[i]) != memo->values[i]) return false;
    return true;
}

/* Stores up to `limit` return addresses and returns their number, or 0 for a stack that takes
 * libunwind. `addresses` must have space for one more. Rewrites the caller's memo, whose `stack` is
 * then to be set. */
size_t walk_stack(struct walk *walk, const struct caller *caller, uintptr_t *addresses,
                  size_t limit);
