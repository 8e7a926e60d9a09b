#include "preload/opencl/handles.h"

#include <stdlib.h>

struct handle_node *_Atomic handle_buckets[1 << HANDLE_BUCKET_BITS];

void *handles_set(enum handle_kind kind, const void *handle, void *object) {
    struct handle_node *_Atomic *bucket = handle_bucket(handle), *spare = NULL;
    for (struct handle_node *node = *bucket; node; node = node->next) {
        if (node->kind != kind) continue;
        if (!node->handle) spare = node;
        if (node->handle != handle) continue;
        if (!object) node->handle = NULL;
        return atomic_exchange(&node->object, object);
    }
    if (!object) return NULL;
    if (!spare) {
        if (!(spare = calloc(1, sizeof *spare))) {
            tracer_lose();
            return object;
        }
        spare->kind = kind;
        spare->next = *bucket;
        *bucket = spare;
    }
    spare->object = object; /* before the handle, by which readers find it */
    spare->handle = handle;
    return NULL;
}

static void *replace(enum handle_kind kind, const void *handle, void *object) {
    lock_take(&tracer.tables);
    void *replaced = handles_set(kind, handle, object);
    lock_drop(&tracer.tables);
    return replaced;
}

bool handles_add(enum handle_kind kind, const void *handle, struct counted *object) {
    object->references = 1;
    void *replaced = replace(kind, handle, object);
    bool added = replaced != object;
    free(replaced);
    return added;
}

void handles_retain(enum handle_kind kind, const void *handle) {
    struct counted *object = handles_find(kind, handle);
    if (object) object->references++;
}

void handles_release(enum handle_kind kind, const void *handle) {
    struct counted *object = handles_find(kind, handle);
    if (object && --object->references == 0) free(replace(kind, handle, NULL));
}
