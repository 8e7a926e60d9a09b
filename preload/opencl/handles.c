#include "preload/opencl/handles.h"

#include <stdlib.h>

struct handle_node *_Atomic handle_buckets[1 << HANDLE_BUCKET_BITS];

static void *replace(enum handle_kind kind, const void *handle, void *object) {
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
            tracer_count_loss();
            return object;
        }
        spare->kind = kind;
        spare->next = *bucket;
        *bucket = spare;
    }
    /* Storing the handle publishes the object to handles_find(), which reads them in turn. */
    spare->object = object;
    spare->handle = handle;
    return NULL;
}

void *handles_set(enum handle_kind kind, const void *handle, void *object) {
    lock_acquire(&tracer.tables);
    void *replaced = replace(kind, handle, object);
    lock_release(&tracer.tables);
    return replaced;
}

void handles_add(enum handle_kind kind, const void *handle, struct refcount *object) {
    object->references = 1;
    free(handles_set(kind, handle, object));
}

void handles_retain(enum handle_kind kind, const void *handle) {
    struct refcount *object = handles_find(kind, handle);
    if (object) object->references++;
}

void handles_release(enum handle_kind kind, const void *handle) {
    struct refcount *object = handles_find(kind, handle);
    if (object && --object->references == 0) free(handles_set(kind, handle, NULL));
}
