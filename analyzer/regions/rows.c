#include "analyzer/regions/rows.h"

#include "analyzer/base/each.h"

GHashTable *regions_new(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

struct region_row *regions_row(GHashTable *regions, const struct region *region) {
    for (const struct region *at = region; at && !g_hash_table_contains(regions, at);
         at = at->parent) {
        struct region_row *row = g_new0(struct region_row, 1);
        row->region = at;
        g_hash_table_insert(regions, (void *)at, row);
    }
    return g_hash_table_lookup(regions, region);
}

void regions_add(struct region_row *into, const struct region_row *from) {
#define X(name) into->name += from->name;
    REGION_SUMS(X)
#undef X
    /* A longest visit of 0 means that none has ended. */
    if (from->max_ns && (!into->max_ns || from->min_ns < into->min_ns)) into->min_ns = from->min_ns;
    into->max_ns = MAX(into->max_ns, from->max_ns);
    if (from->caller && (!into->caller || strcmp(from->caller, into->caller) < 0))
        into->caller = from->caller;
    into->interval |= from->interval;
    into->device_incomplete |= from->device_incomplete;
}

GPtrArray *regions_in_order(GHashTable *regions, GCompareDataFunc compare, void *data) {
    GHashTable *children =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    FOR_EACH_VALUE (struct region_row, row, regions) {
        void *parent = (void *)row->region->parent;
        if (!g_hash_table_contains(children, parent))
            g_hash_table_insert(children, parent, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(children, parent), row);
    }
    GPtrArray *rows = g_ptr_array_new(), *stack = g_ptr_array_new();
    for (const struct region *parent = NULL;;) {
        GPtrArray *under = g_hash_table_lookup(children, parent);
        if (under) g_ptr_array_sort_with_data(under, compare, data);
        for (guint i = under ? under->len : 0; i > 0; i--)
            g_ptr_array_add(stack, under->pdata[i - 1]);
        if (stack->len == 0) break;
        struct region_row *row = g_ptr_array_steal_index(stack, stack->len - 1);
        g_ptr_array_add(rows, row);
        parent = row->region;
    }
    g_ptr_array_unref(stack);
    g_hash_table_unref(children);
    return rows;
}

static int by_name(const void *a, const void *b, void *data) {
    (void)data;
    return region_compare((*(struct region_row *const *)a)->region,
                          (*(struct region_row *const *)b)->region);
}

GPtrArray *regions_by_name(GHashTable *regions) {
    return regions_in_order(regions, by_name, NULL);
}
