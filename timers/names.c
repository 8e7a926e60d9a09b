#include "timers/names.h"

#include "timers/lock.h"

#include <stdlib.h>

/* Open addressing, so that one store publishes a new name or a larger table (see lock.h). */
static struct name_table {
    size_t capacity; /* a power of two */
    struct clprof_name *slots[];
} * names;
static size_t name_count;
struct clprof_name *engine_names;

/* The name's slot, or the empty one where it belongs. */
static struct clprof_name **slot_of(struct name_table *table, struct string text, uint64_t hash) {
    for (size_t i = hash;; i++) {
        struct clprof_name **slot = &table->slots[i & (table->capacity - 1)];
        if (!*slot || ((*slot)->hash == hash && engine_name_is(*slot, text))) return slot;
    }
}

static bool make_room(void) {
    struct name_table *old = names;
    if (old && 2 * name_count < old->capacity) return true;
    size_t capacity = old ? 2 * old->capacity : 64;
    struct name_table *grown = calloc(1, sizeof *grown + capacity * sizeof(struct clprof_name *));
    if (!grown) return false;
    grown->capacity = capacity;
    for (size_t i = 0; old && i < old->capacity; i++) {
        struct clprof_name *name = old->slots[i];
        if (name) *slot_of(grown, engine_name_text(name), name->hash) = name;
    }
    engine_fork_fence();
    names = grown;
    free(old);
    return true;
}

static struct clprof_name *add(struct string text) {
    struct clprof_name *name = make_room() ? calloc(1, sizeof *name + text.size + 1) : NULL;
    if (!name) return NULL;
    name->hash = engine_hash(text);
    name->size = text.size;
    memcpy(name->text, text.data, text.size);
    name->next = engine_names;
    name_count++;
    engine_fork_fence();
    engine_names = name;
    engine_fork_fence();
    return *slot_of(names, text, name->hash) = name;
}

struct clprof_name *engine_find_name(struct string text) {
    return names ? *slot_of(names, text, engine_hash(text)) : NULL;
}

struct clprof_name *engine_intern(struct string text) {
    engine_lock();
    struct clprof_name *name = engine_find_name(text) ?: add(text);
    engine_unlock();
    return name;
}
