/* Loops over GLib's arrays and tables, which must not change their size meanwhile. */
#pragma once

#include <glib.h>

/* `name` is each pointer of a GPtrArray in turn. */
#define FOR_EACH(type, name, array)                                                                \
    for (type * name, **name##_next = (type **)(array)->pdata,                                     \
                      **name##_end = (array)->len ? name##_next + (array)->len : name##_next;      \
         name##_next != name##_end && (name = *name##_next++, 1);)

/* `name` points to each element of a GArray in turn. */
#define FOR_EACH_IN(type, name, array)                                                             \
    for (type *name = (type *)(array)->data,                                                       \
              *name##_end = (array)->len ? name + (array)->len : name;                             \
         name != name##_end; name++)

/* `name` is each value of a GHashTable in turn, in no order. */
#define FOR_EACH_VALUE(type, name, table)                                                          \
    for (type * name, *name##_iterator = each_start(&(GHashTableIter){0}, table);                  \
         g_hash_table_iter_next((void *)name##_iterator, NULL, (void **)&name);)

static inline void *each_start(GHashTableIter *iterator, GHashTable *table) {
    g_hash_table_iter_init(iterator, table);
    return iterator;
}
