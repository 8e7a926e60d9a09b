#include "analyzer/base/heap.h"

#include <glib.h>
#include <stdbool.h>

static bool precedes(const struct heap_entry *a, const struct heap_entry *b) {
    return a->key < b->key || (a->key == b->key && a->order < b->order);
}

void heap_push(struct heap *heap, int64_t key, void *item) {
    if (heap->count == heap->capacity) {
        heap->capacity = 2 * heap->capacity + 2;
        heap->entries = g_renew(struct heap_entry, heap->entries, heap->capacity);
    }
    struct heap_entry entry = {key, heap->pushes++, item}, *entries = heap->entries;
    uint32_t at = heap->count++;
    for (; at && precedes(&entry, &entries[(at - 1) / 2]); at = (at - 1) / 2)
        entries[at] = entries[(at - 1) / 2];
    entries[at] = entry;
}

void *heap_pop(struct heap *heap) {
    struct heap_entry *entries = heap->entries, last = entries[--heap->count];
    void *item = entries[0].item;
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && precedes(&entries[child + 1], &entries[child]);
        if (!precedes(&entries[child], &last)) break;
        entries[at] = entries[child];
    }
    entries[at] = last;
    return item;
}
