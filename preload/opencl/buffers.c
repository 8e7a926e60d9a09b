#include "preload/opencl/buffers.h"

#include "preload/call.h"
#include "preload/definitions.h"
#include "preload/opencl/handles.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>

struct mapping {
    struct mapping *_Atomic next; /* an earlier one */
    const void *memory, *address;
    uint64_t bytes;
};

struct buffer {
    struct new_buffer made;
    _Atomic uint32_t id;
    uint32_t references; /* the program's, and its views' */
    uint32_t generation;
    struct buffer *parent;
    struct mapping *_Atomic maps; /* that are open; a program need not close them */
};

/* Written under tracer.tables. */
static void *allocations; /* a tsearch() tree of those that are known by address */
static struct mapping *_Atomic maps_of_unknown;
static _Atomic uint64_t live_bytes, peak_bytes;
static uint32_t generation; /* of forks */

static bool is_allocation(const struct buffer *buffer) {
    return buffer->made.kind == BUFFER_SVM || buffer->made.kind == BUFFER_USM;
}

/* Ranges that overlap compare as equal. */
static int by_address(const void *a, const void *b) {
    const struct new_buffer *left = a, *right = b;
    if ((uintptr_t)left->handle + left->bytes <= (uintptr_t)right->handle) return -1;
    return (uintptr_t)right->handle + right->bytes <= (uintptr_t)left->handle;
}

static struct buffer *allocation_in(const void *address, uint64_t bytes) {
    void **found =
        tfind(&(struct new_buffer){.handle = address, .bytes = bytes}, &allocations, by_address);
    return found ? *found : NULL;
}

static struct buffer_facts facts_of(const struct buffer *buffer) {
    if (!buffer) return (struct buffer_facts){0};
    return (struct buffer_facts){buffer->made.handle, buffer->id, buffer->made.pixel_bytes,
                                 buffer->made.bytes};
}

static uint32_t define_buffer(const struct new_buffer *made, const char *name) {
    return define(
        &(struct record){.kind = RECORD_BUFFER,
                         .buffer = {0, made->kind, made->function, made->stack, string_of(name)}});
}

static void emit(struct memory_record change) {
    change.time_ns = clock_ticks();
    if (change.buffer) thread_emit(&(struct event){.kind = RECORD_MEMORY, .memory = change});
}

static void emit_allocation(uint32_t id, int64_t count, uint64_t bytes, uint64_t live) {
    emit((struct memory_record){.buffer = id,
                                .allocated = count,
                                .allocated_bytes = count * (int64_t)bytes,
                                .largest_bytes = count > 0 ? bytes : 0,
                                .live_bytes = live});
}

static uint64_t own_bytes(const struct buffer *buffer) {
    bool counts = buffer->made.kind != BUFFER_VIEW && buffer->generation == generation;
    return counts ? buffer->made.bytes : 0;
}

static void free_buffer(struct buffer *buffer) {
    for (struct mapping *mapping = buffer->maps, *next; mapping; mapping = next) {
        next = mapping->next;
        free(mapping);
    }
    free(buffer);
}

/* Drops one reference, and so on down the chain of views. Called with tracer.tables, drops it. */
static void unreference_and_unlock(struct buffer *buffer) {
    while (buffer && --buffer->references == 0) {
        if (is_allocation(buffer))
            tdelete(buffer, &allocations, by_address);
        else if (handles_find(HANDLE_MEMORY, buffer->made.handle) == buffer)
            handles_set(HANDLE_MEMORY, buffer->made.handle, NULL);
        live_bytes -= own_bytes(buffer);
        uint64_t live = live_bytes;
        lock_drop(&tracer.tables);
        if (buffer->generation == generation)
            emit((struct memory_record){.buffer = buffer->id,
                                        .freed = 1,
                                        .freed_bytes = buffer->made.bytes,
                                        .live_bytes = live});
        struct buffer *parent = buffer->parent;
        free_buffer(buffer);
        if (!(buffer = parent)) return;
        lock_take(&tracer.tables);
    }
    lock_drop(&tracer.tables);
}

/* An allocation can go unseen, with its context or in a callback; its addresses then come back. */
static void release_overlapping(const struct new_buffer *made) {
    for (bool found = true; found;) {
        lock_take(&tracer.tables);
        struct buffer *stale = allocation_in(made->handle, made->bytes);
        found = stale;
        unreference_and_unlock(stale);
    }
}

uint32_t buffers_add(const struct new_buffer *made) {
    struct buffer *buffer = malloc(sizeof *buffer);
    if (!buffer) {
        tracer_lose();
        return 0;
    }
    uint32_t id = define_buffer(made, NULL);
    *buffer = (struct buffer){*made, id, 1, generation, NULL, NULL};
    if (is_allocation(buffer)) release_overlapping(made);

    lock_take(&tracer.tables);
    if (is_allocation(buffer))
        tsearch(buffer, &allocations, by_address);
    else
        handles_set(HANDLE_MEMORY, made->handle, buffer);
    if ((buffer->parent = handles_find(HANDLE_MEMORY, made->parent))) buffer->parent->references++;
    live_bytes += own_bytes(buffer);
    uint64_t live = live_bytes;
    if (live > peak_bytes) peak_bytes = live;
    lock_drop(&tracer.tables);
    emit_allocation(id, 1, made->bytes, live);
    return id;
}

struct buffer_facts buffers_find(const void *memory) {
    return facts_of(handles_find(HANDLE_MEMORY, memory));
}

static struct buffer *by_handle_or_address(const void *handle) {
    struct buffer *buffer = handles_find(HANDLE_MEMORY, handle);
    return buffer ? buffer : allocation_in(handle, 1);
}

struct buffer_facts buffers_find_address(const void *address) {
    if (!address) return facts_of(NULL);
    lock_take(&tracer.tables);
    struct buffer_facts facts = facts_of(by_handle_or_address(address));
    lock_drop(&tracer.tables);
    return facts;
}

void buffers_retain(const void *memory) {
    lock_take(&tracer.tables);
    struct buffer *buffer = handles_find(HANDLE_MEMORY, memory);
    if (buffer) buffer->references++;
    lock_drop(&tracer.tables);
}

struct buffer_facts buffers_release(const void *handle) {
    lock_take(&tracer.tables);
    struct buffer *buffer = by_handle_or_address(handle);
    if (buffer && buffer->made.handle != handle) buffer = NULL;
    struct buffer_facts facts = facts_of(buffer);
    unreference_and_unlock(buffer);
    return facts;
}

void buffers_name(const void *handle, const char *name) {
    if (local.inside) return;
    int saved_errno = errno;
    tracer_set_inside(true);
    lock_take(&tracer.tables);
    struct buffer *buffer = by_handle_or_address(handle);
    lock_drop(&tracer.tables);
    uint32_t id = buffer ? define_buffer(&buffer->made, name) : 0;
    uint32_t old_id = id ? atomic_exchange(&buffer->id, id) : 0;
    if (id != old_id && buffer->generation == generation) {
        emit_allocation(old_id, -1, buffer->made.bytes, live_bytes);
        emit_allocation(id, 1, buffer->made.bytes, live_bytes);
    }
    tracer_set_inside(false);
    errno = saved_errno;
}

static struct mapping *_Atomic *maps_of(const void *memory, const void *address) {
    struct buffer *buffer =
        memory ? handles_find(HANDLE_MEMORY, memory) : allocation_in(address, 1);
    return buffer ? &buffer->maps : &maps_of_unknown;
}

void buffers_add_map(const void *memory, const void *address, uint64_t bytes) {
    struct mapping *mapping = address ? malloc(sizeof *mapping) : NULL;
    if (!mapping) return;
    lock_take(&tracer.tables);
    struct mapping *_Atomic *maps = maps_of(memory, address);
    *mapping = (struct mapping){*maps, memory, address, bytes};
    *maps = mapping;
    lock_drop(&tracer.tables);
}

uint64_t buffers_take_map(const void *memory, const void *address) {
    lock_take(&tracer.tables);
    struct mapping *_Atomic *link = maps_of(memory, address), *mapping;
    while ((mapping = *link) && (mapping->memory != memory || mapping->address != address))
        link = &mapping->next;
    if (mapping) *link = mapping->next;
    lock_drop(&tracer.tables);
    uint64_t bytes = mapping ? mapping->bytes : 0;
    free(mapping);
    return bytes;
}

uint64_t buffers_peak_bytes(void) {
    return peak_bytes;
}

void buffers_forget(bool was_changing) {
    if (was_changing) allocations = NULL;
    generation++;
    live_bytes = peak_bytes = 0;
}
