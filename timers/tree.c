#include "timers/tree.h"

#include "format/hash.h"
#include "format/inline.h"
#include "timers/lock.h"

#include <stdlib.h>

/* One hash table for each thread finds its regions by parent and name. */
struct tree_slot {
    const struct node *parent; /* NULL: the value is a struct expected_ends */
    uint64_t hash;
    const struct clprof_name *name;
    void *value; /* the child, or the ancestor of that name */
};

struct timers *_Atomic engine_threads;
_Thread_local struct timers *engine_self __attribute__((tls_model("initial-exec")));

struct timers *engine_new_timers(void) {
    struct timers *timers = aligned_alloc(_Alignof(struct timers), sizeof *timers);
    if (!timers) return NULL;
    memset(timers, 0, sizeof *timers);
    timers->current = timers->last = &timers->root;
    timers->prediction = &timers->root.after_begin;
    timers->cache = &timers->first_cache;
    timers->root.cold = &timers->root_cold;
    timers->settings = engine_settings;
    struct timers *_Atomic *link = &engine_threads;
    while (*link) link = &(*link)->next;
    *link = timers;
    return timers;
}

/* The slot of that parent and name, or the empty one where it belongs. */
ALWAYS_INLINE struct tree_slot *probe(const struct timers *timers, const struct node *parent,
                                      struct string name, uint64_t hash) {
    for (size_t i = hash_word(hash, (uintptr_t)parent);; i++) {
        struct tree_slot *slot = &timers->slots[i & (timers->slot_count - 1)];
        if (!slot->name) return slot;
        if (slot->hash == hash && slot->parent == parent && engine_name_is(slot->name, name))
            return slot;
    }
}

ALWAYS_INLINE void *look_up(const struct timers *timers, const struct node *parent,
                            struct string name) {
    return timers->slots ? probe(timers, parent, name, engine_hash(name))->value : NULL;
}

static void insert(struct timers *timers, struct tree_slot slot) {
    *probe(timers, slot.parent, engine_name_text(slot.name), slot.hash) = slot;
    timers->slots_used++;
}

static bool make_room(struct timers *timers) {
    if (4 * timers->slots_used < timers->slot_count) return true;
    size_t old_count = timers->slot_count, count = old_count ? 2 * old_count : 32;
    /* The fast path's cache shares the table's block, and starts empty again when that grows. */
    enum { CACHE_PER_SLOT = 2 };
    struct tree_slot *old = timers->slots;
    struct tree_slot *slots = calloc(count, sizeof *slots + CACHE_PER_SLOT * sizeof(struct node *));
    if (!slots) return false;
    timers->cache = (struct node **)(slots + count);
    timers->cache_mask = CACHE_PER_SLOT * count - 1;
    timers->slots = slots;
    timers->slot_count = count;
    timers->slots_used = 0;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].name) insert(timers, old[i]);
    free(old);
    return true;
}

void engine_set_base_name(struct node *node, const struct clprof_name *base) {
    node->base = base;
    node->base_size = base->size;
    char both[2 * KEY_SIZE] = "";
    bool fits = base->size < sizeof both;
    if (fits) memcpy(both, base->text, base->size);
    memcpy(node->key, both, KEY_SIZE);
    memcpy(node->tail, both + KEY_SIZE, KEY_SIZE);
    uint64_t mask = fits ? (UINT64_C(2) << base->size) - 1 : UINT32_MAX;
    node->key_mask = (uint32_t)mask;
    node->tail_mask = (uint32_t)(mask >> KEY_SIZE);
}

static struct node *new_node(struct timers *timers, struct node *parent, struct clprof_name *name) {
    if (timers->spare == timers->spare_end) {
        size_t count = 4 + (size_t)timers->last->cold->index;
        struct node *block = aligned_alloc(_Alignof(struct node), count * sizeof *block);
        if (!block) return NULL;
        timers->spare = block;
        timers->spare_end = block + count;
    }
    struct node_cold *cold = malloc(sizeof *cold);
    if (!cold) return NULL;
    *cold = (struct node_cold){.timers = timers,
                               .index = timers->last->cold->index + 1,
                               .since_reset = NO_EXTREMES,
                               .traced.extremes = NO_EXTREMES};
    struct node *node = timers->spare++;
    *node = (struct node){.parent = parent, .depth = parent->depth + 1, .name = name, .cold = cold};
    engine_set_base_name(node, name);
    node_clear_recent(node);
    engine_lock();
    cold->next_of_name = name->nodes;
    engine_fork_fence();
    name->nodes = node;
    timers->last->next = node;
    timers->last = node;
    engine_unlock();
    return node;
}

/* Not inlined, so that a lookup that succeeds saves fewer registers. */
__attribute__((noinline)) static struct node *add_node(struct timers *timers, struct node *parent,
                                                       struct string text) {
    struct clprof_name *name = engine_intern(text);
    if (!name || !make_room(timers)) return NULL;
    struct node *node = parent;
    while (node->parent && node->name != name) node = node->parent;
    if (!node->parent) node = new_node(timers, parent, name);
    if (node) insert(timers, (struct tree_slot){parent, name->hash, name, node});
    return node;
}

struct node *engine_node(struct timers *timers, struct node *parent, struct string name) {
    return look_up(timers, parent, name) ?: add_node(timers, parent, name);
}

void engine_clear_predictions(struct timers *timers) {
    memset(timers->cache, 0, (timers->cache_mask + 1) * sizeof(struct node *));
    for (struct node *node = &timers->root; node; node = node->next)
        node->after_begin = node->after_end = NULL;
}

struct expected_ends *engine_expected_ends(struct timers *timers, struct string text, bool create) {
    struct expected_ends *ends = look_up(timers, NULL, text);
    if (ends || !create) return ends;
    const struct clprof_name *name = engine_intern(text);
    if (!name || !make_room(timers)) return NULL;
    ends = calloc(1, sizeof *ends);
    if (ends) insert(timers, (struct tree_slot){NULL, name->hash, name, ends});
    return ends;
}

void engine_clear_expected_ends(struct timers *timers) {
    for (size_t i = 0; i < timers->slot_count; i++)
        if (timers->slots[i].name && !timers->slots[i].parent)
            *(struct expected_ends *)timers->slots[i].value = (struct expected_ends){0};
    timers->ignored_begins = 0;
}
