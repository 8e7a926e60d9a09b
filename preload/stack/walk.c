#include "preload/stack/walk.h"

#include <pthread.h>
#include <string.h>

enum { RULES = 1 << WALK_RULE_BITS, WORD = sizeof(uintptr_t) };

void walk_start(struct walk *walk) {
    walk->stack_low = walk->stack_high = 0;
#if defined(__x86_64__) && defined(__LP64__)
    pthread_attr_t attributes;
    void *low;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
    if (pthread_attr_getstack(&attributes, &low, &size) == 0) {
        walk->stack_low = (uintptr_t)low;
        walk->stack_high = walk->stack_low + size;
    }
    pthread_attr_destroy(&attributes);
#endif
}

static void clear_rules(struct walk *walk) {
    if (walk->rule_count) memset(walk->rules, 0, sizeof walk->rules);
    walk->rule_count = 0;
}

void walk_clear_caches(struct walk *walk) {
    clear_rules(walk);
    memset(walk->last_used, 0, sizeof walk->last_used);
    for (size_t i = 0; i < sizeof walk->memos / sizeof *walk->memos; i++)
        if (walk->memos[i].frame) walk->memos[i].frame = NULL;
}

static inline struct cached_rule *rule_slot(struct walk *walk, uintptr_t address) {
    size_t at = (address * 0x9e3779b97f4a7c15U) >> (64 - WALK_RULE_BITS);
    while (walk->rules[at].address != address && walk->rules[at].address) at = (at + 1) % RULES;
    return &walk->rules[at];
}

__attribute__((noinline)) static struct cached_rule *add_rule(struct walk *walk,
                                                              uintptr_t address) {
    if (walk->rule_count == RULES / 4 * 3) clear_rules(walk);
    walk->rule_count++;
    struct cached_rule *slot = rule_slot(walk, address);
    *slot = (struct cached_rule){address, cfi_rule(address)};
    return slot;
}

/* Most frames are those of the last walk. The processor can guess that, and then need not wait for
 * one frame's address before it starts on the next. */
static inline struct frame_rule rule_for(struct walk *walk, uintptr_t address, size_t depth) {
    struct cached_rule *last = &walk->last_used[depth % WALK_MEMO_WORDS];
    if (last->address != address) {
        struct cached_rule *slot = rule_slot(walk, address);
        *last = *(slot->address ? slot : add_rule(walk, address));
    }
    return last->rule;
}

__attribute__((noinline)) static bool step_alike(struct walk *walk, uintptr_t old, uintptr_t new,
                                                 size_t depth) {
    struct frame_rule a = rule_for(walk, old, depth), b = rule_for(walk, new, depth);
    return a.shape == b.shape && a.cfa_offset == b.cfa_offset && a.rbp_offset == b.rbp_offset;
}

/* Another return address with the same rule leads a walk to the same words. No load here waits for
 * an earlier one, as those of a walk do. Returns 0 when the frames lie otherwise. */
__attribute__((no_sanitize("address"))) static size_t mend(struct walk *walk, struct memo *memo,
                                                           uintptr_t *addresses) {
    const char *frame = memo->frame;
    size_t count = 0;
    for (uint32_t i = 0, words = memo->count; i < words; i++) {
        uintptr_t value = *(const uintptr_t *)(frame + memo->offsets[i]);
        if (__builtin_expect(value != memo->values[i], 0)) {
            if (!memo->is_return[i] || !value || !step_alike(walk, memo->values[i], value, count))
                return 0;
            memo->values[i] = value;
        }
        addresses[count] = value;
        count += memo->is_return[i];
    }
    return count;
}

/* Reads words of the live part of the stack, and notes each in the memo. */
struct reader {
    uintptr_t frame, size;
    struct memo *memo;
    uint32_t count;
    bool out_of_bounds; /* tables can be wrong, and the program must not crash for it */
};

__attribute__((no_sanitize("address"))) static inline uintptr_t
read_word(struct reader *reader, uintptr_t at, bool is_return) {
    uintptr_t offset = at - reader->frame;
    if (offset > reader->size - WORD) {
        reader->out_of_bounds = true;
        return 0;
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it lies within the stack */
    uintptr_t value = *(const uintptr_t *)at;
    if (reader->count < WALK_MEMO_WORDS) {
        reader->memo->offsets[reader->count] = (uint32_t)offset;
        reader->memo->values[reader->count] = value;
        reader->memo->is_return[reader->count] = is_return && value;
    }
    reader->count++;
    return value;
}

size_t walk_stack(struct walk *walk, const struct caller *caller, uintptr_t *addresses,
                  size_t limit) {
    /* A coroutine's or a signal handler's own stack has no known end. */
    uintptr_t frame = (uintptr_t)caller->frame;
    if (frame < walk->stack_low || frame >= walk->stack_high) return 0;
    struct reader reader = {frame, walk->stack_high - frame, walk_memo(walk, caller), 0, false};
    size_t count = reader.memo->frame == caller->frame ? mend(walk, reader.memo, addresses) : 0;
    if (count) return count;
    reader.memo->frame = NULL;

    /* rbp is read only where a rule needs it: elsewhere it holds any value the program likes. */
    uintptr_t rsp = frame + 2 * (uintptr_t)WORD, rbp_at = frame;
    for (uintptr_t address; count < limit && (address = read_word(&reader, rsp - WORD, true));) {
        struct frame_rule rule = rule_for(walk, address, count);
        addresses[count++] = address;
        uintptr_t cfa = rsp + rule.cfa_offset;
        if (rule.shape != SHAPE_FIXED) {
            if (rule.shape == SHAPE_OUTERMOST) break;
            if (rule.shape == SHAPE_OTHER) return 0;
            uintptr_t rbp = read_word(&reader, rbp_at, false);
            cfa = rbp + rule.cfa_offset;
            if (rule.shape == SHAPE_REALIGNED) {
                cfa = read_word(&reader, cfa, false);
                rbp_at = rbp;
            }
        }
        if (cfa <= rsp) return 0;
        if (rule.rbp_offset) rbp_at = cfa + rule.rbp_offset;
        rsp = cfa;
    }
    if (reader.out_of_bounds) return 0;
    reader.memo->count = reader.count;
    if (reader.count <= WALK_MEMO_WORDS && reader.size <= UINT32_MAX)
        reader.memo->frame = caller->frame;
    return count;
}
