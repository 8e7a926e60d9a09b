/* A table of byte strings that only grows, so that look-ups need no lock. */
#ifndef CLPROF_PRELOAD_INTERN_H
#define CLPROF_PRELOAD_INTERN_H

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
    /* Pairs with the release in intern_publish(). */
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

/* A zeroed entry with the key copied in, from malloc(); NULL when out of memory. */
void *intern_new(const struct intern_key *key);

/* Makes an entry visible, once its fields are set. Threads that publish must share a lock. */
void intern_publish(struct intern_table *table, struct interned *entry);

#endif
