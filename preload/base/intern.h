/* A hash table of byte strings that only grows, so that look-ups need no lock. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { INTERN_BUCKET_BITS = 16 };

/* Starts each entry. The owner's own fields follow, and then the key. */
struct interned {
    struct interned *next;
    uint32_t hash, key_size;
};

/* All zero is an empty table. */
struct intern_table {
    _Atomic size_t size_bytes; /* of the entries from intern_add() */
    struct interned *_Atomic buckets[1 << INTERN_BUCKET_BITS];
};

struct intern_key {
    const void *data;
    size_t size;
    size_t offset; /* of the key within an entry */
    uint32_t hash;
};

/* The first of the entries that may have this hash. */
static inline struct interned *intern_chain(struct intern_table *table, uint32_t hash) {
    /* Sees the entries whole. Pairs with the release in intern_publish(). */
    return atomic_load_explicit(&table->buckets[hash >> (32 - INTERN_BUCKET_BITS)],
                                memory_order_acquire);
}

static inline void *intern_find(struct intern_table *table, const struct intern_key *key) {
    for (struct interned *entry = intern_chain(table, key->hash); entry; entry = entry->next)
        if (entry->hash == key->hash && entry->key_size == key->size &&
            memcmp((char *)entry + key->offset, key->data, key->size) == 0)
            return entry;
    return NULL;
}

/* Adds an entry whose own fields are copied from `initial`, unless another thread has just added
 * one with this key. Returns the one that is in the table, or NULL when out of memory. */
void *intern_add(struct intern_table *table, const struct intern_key *key, const void *initial);

/* The two halves of intern_add(), for a caller that has more to do while it holds tracer.tables.
 * The first returns an entry from malloc(), or NULL. The second makes it visible. */
void *intern_new(const struct intern_key *key, const void *initial);
void intern_publish(struct intern_table *table, struct interned *entry);

/* Empties the table in a forked child. The entries are left behind. */
void intern_clear(struct intern_table *table);
