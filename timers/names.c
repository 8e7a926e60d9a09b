#include "timers/names.h"

#include "format/hash.h"
#include "timers/lock.h"

#include <stdlib.h>

/* Open addressing, so that both a new name and a larger table arrive with one store. */
static struct name_table {
    size_t capacity; /* a power of two */
    struct clprof_name *slots[];
} * names;
static size_t name_count;

/* The last word overlaps the one before, which spares a copy of varying size. */
uint64_t engine_hash(const char *text, size_t size) {
    uint64_t hash = size, word = 0;
    if (size < sizeof word) {
        for (size_t i = 0; i < size; i++) word = word << 8 | (unsigned char)text[i];
        return hash_word(hash << 56, word);
    }
    for (size_t i = 0; i + sizeof word < size; i += sizeof word) {
        memcpy(&word, text + i, sizeof word);
        hash = hash_word(hash, word);
    }
    memcpy(&word, text + size - sizeof word, sizeof word);
    return hash_word(hash, word);
}

/* The name's slot, or the empty one where it belongs. */
static struct clprof_name **slot_of(struct name_table *table, const char *text, size_t size,
                                    uint64_t hash) {
    for (size_t i = hash;; i++) {
        struct clprof_name **slot = &table->slots[i & (table->capacity - 1)];
        if (!*slot || ((*slot)->hash == hash && engine_name_is(*slot, text, size))) return slot;
    }
}

static bool make_room(void) {
    struct name_table *old = names;
    size_t old_capacity = old ? old->capacity : 0, capacity = old ? 2 * old_capacity : 64;
    if (2 * name_count < old_capacity) return true;
    struct name_table *grown = calloc(1, sizeof *grown + capacity * sizeof(struct clprof_name *));
    if (!grown) return false;
    grown->capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++) {
        struct clprof_name *name = old->slots[i];
        if (name) *slot_of(grown, name->text, name->size, name->hash) = name;
    }
    engine_complete_entry();
    names = grown;
    free(old);
    return true;
}

static struct clprof_name *add(const char *text, size_t size) {
    struct clprof_name *name = make_room() ? calloc(1, sizeof *name + size + 1) : NULL;
    if (!name) return NULL;
    name->hash = engine_hash(text, size);
    name->size = size;
    memcpy(name->text, text, size);
    name_count++;
    engine_complete_entry();
    return *slot_of(names, text, size, name->hash) = name;
}

struct clprof_name *engine_known_name(const char *text, size_t size) {
    return names ? *slot_of(names, text, size, engine_hash(text, size)) : NULL;
}

struct clprof_name *engine_intern(const char *text, size_t size) {
    engine_lock();
    struct clprof_name *name = engine_known_name(text, size) ?: add(text, size);
    engine_unlock();
    return name;
}
