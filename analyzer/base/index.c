#include "analyzer/base/index.h"

#include "format/hash.h"

#include <string.h>

struct key {
    const void *bytes;
    size_t size;
};

static guint key_hash(const void *data) {
    const struct key *key = data;
    return (guint)hash_bytes(0, key->bytes, key->size);
}

static gboolean key_equal(const void *left, const void *right) {
    const struct key *a = left, *b = right;
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

GHashTable *index_new(void) {
    return g_hash_table_new_full(key_hash, key_equal, g_free, NULL);
}

void *index_find(GHashTable *index, const void *key, size_t key_size) {
    return g_hash_table_lookup(index, &(struct key){key, key_size});
}

void *index_row(GHashTable *index, GPtrArray *rows, const void *key, size_t key_size,
                size_t row_size) {
    void *row = index_find(index, key, key_size);
    if (row) return row;
    row = memcpy(g_malloc0(row_size), key, key_size);
    g_ptr_array_add(rows, row);
    g_hash_table_insert(index, g_memdup2(&(struct key){row, key_size}, sizeof(struct key)), row);
    return row;
}
