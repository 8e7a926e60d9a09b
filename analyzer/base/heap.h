/* A priority queue. All zero is empty; free `entries` with g_free(). */
#pragma once

#include <stdint.h>

struct heap {
    struct heap_entry {
        int64_t key;
        uint64_t order; /* of equal keys, the one that was pushed first comes first */
        void *item;
    } * entries; /* the first has the least key */
    uint32_t count, capacity;
    uint64_t pushes;
};

void heap_push(struct heap *heap, int64_t key, void *item);
void *heap_pop(struct heap *heap);

/* INT64_MAX when it is empty. */
static inline int64_t heap_least(const struct heap *heap) {
    return heap->count ? heap->entries[0].key : INT64_MAX;
}
