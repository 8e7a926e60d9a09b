/* From the driver's handles to what the tracer knows of them. A driver reuses a handle once its
 * object has gone, so each creation replaces the entry. Look-ups take no lock. */
#pragma once

#include "preload/base/tracer.h"

enum handle_kind {
    HANDLE_QUEUE,
    HANDLE_PROGRAM,
    HANDLE_KERNEL,
    HANDLE_MEMORY,
    HANDLE_COMMAND_BUFFER,
    /* These are only for captures. */
    HANDLE_SAMPLER,
    HANDLE_RECIPE,
    HANDLE_WATCHED_KERNEL,
};

enum { HANDLE_BUCKET_BITS = 16 };

/* A node is never freed and never leaves its chain, so a reader can always follow the chain. */
struct handle_node {
    struct handle_node *next;
    enum handle_kind kind;
    const void *_Atomic handle; /* NULL: free for another of its kind */
    void *_Atomic object;
};

INTERNAL struct handle_node *_Atomic handle_buckets[1 << HANDLE_BUCKET_BITS];

static inline size_t handle_hash(const void *handle, unsigned bits) {
    return ((uintptr_t)handle * 0x9e3779b97f4a7c15U) >> (64 - bits);
}

static inline struct handle_node *_Atomic *handle_bucket(const void *handle) {
    return &handle_buckets[handle_hash(handle, HANDLE_BUCKET_BITS)];
}

/* The object is safe to use for as long as the program may use the handle. */
static inline void *handles_find(enum handle_kind kind, const void *handle) {
    for (struct handle_node *node = *handle_bucket(handle); node; node = node->next)
        if (node->handle == handle && node->kind == kind) return handle ? node->object : NULL;
    return NULL;
}

/* A NULL object removes the entry. Returns the object that was replaced or, when out of memory, the
 * one that was given. */
void *handles_set(enum handle_kind kind, const void *handle, void *object);

/* Starts an object that lives until the program's last release. */
struct refcount {
    _Atomic uint32_t references;
};

/* Takes over an object from malloc(), with one reference. */
void handles_add(enum handle_kind kind, const void *handle, struct refcount *object);
void handles_retain(enum handle_kind kind, const void *handle);

/* This must come before the driver's release, after which another thread may get the same handle.
 */
void handles_release(enum handle_kind kind, const void *handle);
