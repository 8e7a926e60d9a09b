#include "preload/intern.h"

#include <stdlib.h>

void *intern_new(const struct intern_key *key) {
    struct interned *entry = calloc(1, key->offset + key->size);
    if (!entry) return NULL;
    entry->hash = key->hash;
    entry->key_size = (uint32_t)key->size;
    memcpy((char *)entry + key->offset, key->data, key->size);
    return entry;
}

void intern_publish(struct intern_table *table, struct interned *entry) {
    struct interned *_Atomic *bucket = &table->buckets[entry->hash >> (32 - INTERN_BUCKET_BITS)];
    entry->next = atomic_load_explicit(bucket, memory_order_relaxed);
    /* Publishes the entry's fields and key. Pairs with the acquire in intern_chain(). */
    atomic_store_explicit(bucket, entry, memory_order_release);
}
