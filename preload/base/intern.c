#include "preload/base/intern.h"

#include "preload/base/tracer.h"

#include <stdlib.h>

void *intern_new(const struct intern_key *key, const void *initial) {
    struct interned *entry = malloc(key->offset + key->size);
    if (!entry) return NULL;
    memcpy(mempcpy(entry, initial, key->offset), key->data, key->size);
    *entry = (struct interned){NULL, key->hash, (uint32_t)key->size};
    return entry;
}

void intern_publish(struct intern_table *table, struct interned *entry) {
    struct interned *_Atomic *bucket = &table->buckets[entry->hash >> (32 - INTERN_BUCKET_BITS)];
    entry->next = *bucket;
    /* Publishes the entry's fields and key. Pairs with the acquire in intern_chain(). */
    atomic_store_explicit(bucket, entry, memory_order_release);
}

void *intern_add(struct intern_table *table, const struct intern_key *key, const void *initial) {
    lock_acquire(&tracer.tables);
    struct interned *entry = intern_find(table, key);
    if (!entry && (entry = intern_new(key, initial))) {
        table->size_bytes += key->offset + key->size;
        intern_publish(table, entry);
    }
    lock_release(&tracer.tables);
    return entry;
}

void intern_clear(struct intern_table *table) {
    if (table->size_bytes) memset(table, 0, sizeof *table); /* untouched pages cost no memory */
}
