/* Finds the rows of an array by their first bytes, which must hold no padding. Free an index with
 * g_hash_table_unref(); it does not own the rows. */
#pragma once

#include <glib.h>

GHashTable *index_new(void);

/* NULL when there is none. */
void *index_find(GHashTable *index, const void *key, size_t key_size);

/* The row that starts with the key. A new one is zero otherwise, and is appended to `rows`, which
 * frees it with g_free(). */
void *index_row(GHashTable *index, GPtrArray *rows, const void *key, size_t key_size,
                size_t row_size);

/* The same for a row whose key is its first few members, which are pointers. */
#define INDEX_ROW(index, rows, type, ...)                                                          \
    ((type *)index_row(index, rows, (const void *[]){__VA_ARGS__},                                 \
                       sizeof((const void *[]){__VA_ARGS__}), sizeof(type)))
