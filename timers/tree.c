#include "timers/tree.h"

#include "format/hash.h"
#include "timers/key.h"
#include "timers/lock.h"

#include <stdlib.h>

struct slot {
    const struct node *parent; /* NULL: the value is a struct expected_ends */
    uint64_t hash;
    const struct clprof_name *name;
    void *value; /* the child, or the ancestor of that name */
};

static size_t home(const struct timers *timers, const struct node *parent, uint64_t hash) {
    return hash_word(hash, (uintptr_t)parent) & (timers->slot_count - 1);
}

static void *find(const struct timers *timers, const struct node *parent, struct string name,
                  uint64_t hash) {
    if (!timers->slot_count) return NULL;
    for (size_t i = home(timers, parent, hash);; i = (i + 1) & (timers->slot_count - 1)) {
        const struct slot *slot = &timers->slots[i];
        if (!slot->name) return NULL;
        if (slot->parent == parent && slot->hash == hash &&
            engine_name_is(slot->name, name.data, name.size))
            return slot->value;
    }
}

static void insert(struct timers *timers, struct slot slot) {
    size_t i = home(timers, slot.parent, slot.hash);
    while (timers->slots[i].name) i = (i + 1) & (timers->slot_count - 1);
    timers->slots[i] = slot;
    timers->slots_used++;
}

static bool make_room(struct timers *timers) {
    if (4 * timers->slots_used < timers->slot_count) return true;
    size_t old_count = timers->slot_count, count = old_count ? 2 * old_count : 32;
    /* The hints share the table's block, and start afresh with it. */
    enum { HINTS_PER_SLOT = 2 };
    struct slot *old = timers->slots;
    struct slot *slots = calloc(count, sizeof *slots + HINTS_PER_SLOT * sizeof(struct node *));
    if (!slots) return false;
    timers->hints = (struct node **)(slots + count);
    timers->hint_mask = HINTS_PER_SLOT * count - 1;
    timers->slots = slots;
    timers->slot_count = count;
    timers->slots_used = 0;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].name) insert(timers, old[i]);
    free(old);
    return true;
}

static struct node *new_node(struct timers *timers, struct node *parent, struct clprof_name *name) {
    if (timers->spare == timers->spare_end) {
        size_t count = 4 + (size_t)timers->last->rest->index;
        struct node *block = aligned_alloc(_Alignof(struct node), count * sizeof *block);
        if (!block) return NULL;
        timers->spare = block;
        timers->spare_end = block + count;
    }
    struct node_rest *rest = calloc(1, sizeof *rest);
    if (!rest) return NULL;
    struct node *node = memset(timers->spare++, 0, sizeof *node);
    node->rest = rest;
    node->name = name;
    key_set(node, name);
    node->parent = parent;
    node->depth = parent->depth + 1;
    node->rest->index = timers->last->rest->index + 1;
    node->latest_ticks = node->min_ticks = node->rest->latest_ns = node->rest->min_ns = NO_VISIT;
    node->rest->timers = timers;
    engine_lock();
    node->rest->namesake = name->nodes;
    engine_complete_entry();
    name->nodes = node;
    timers->last->next = node;
    timers->last = node;
    engine_unlock();
    return node;
}

struct node *engine_node(struct timers *timers, struct node *parent, struct string text) {
    uint64_t hash = engine_hash(text.data, text.size);
    struct node *node = find(timers, parent, text, hash);
    if (node) return node;
    struct clprof_name *name = engine_intern(text.data, text.size);
    if (!name || !make_room(timers)) return NULL;
    for (node = parent; node->parent && node->name != name;) node = node->parent;
    if (!node->parent) node = new_node(timers, parent, name);
    if (node) insert(timers, (struct slot){parent, hash, name, node});
    return node;
}

struct node *engine_likely_node(const struct timers *timers, uint64_t hash) {
    if (!timers->slot_count) return NULL;
    for (size_t i = home(timers, timers->current, hash);; i = (i + 1) & (timers->slot_count - 1)) {
        const struct slot *slot = &timers->slots[i];
        if (!slot->name || (slot->hash == hash && slot->parent == timers->current))
            return slot->value;
    }
}

void engine_forget_guesses(struct timers *timers) {
    memset(timers->hints, 0, (timers->hint_mask + 1) * sizeof(struct node *));
    for (struct node *node = &timers->root; node; node = node->next)
        node->first = node->following = NULL;
}

struct expected_ends *engine_expected(struct timers *timers, struct string text, bool create) {
    struct expected_ends *ends = find(timers, NULL, text, engine_hash(text.data, text.size));
    if (ends || !create) return ends;
    const struct clprof_name *name = engine_intern(text.data, text.size);
    if (!name || !make_room(timers)) return NULL;
    ends = calloc(1, sizeof *ends);
    if (ends) insert(timers, (struct slot){NULL, name->hash, name, ends});
    return ends;
}

void engine_forget_expected(struct timers *timers) {
    for (size_t i = 0; i < timers->slot_count; i++)
        if (timers->slots[i].name && !timers->slots[i].parent)
            *(struct expected_ends *)timers->slots[i].value = (struct expected_ends){0};
}
