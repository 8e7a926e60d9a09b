#include "preload/opencl/buffers.h"

#include "preload/opencl/watch.h"

#include <search.h>

struct mapping {
    struct mapping *_Atomic next; /* an earlier one */
    const void *memory, *address;
    uint64_t bytes;
};

struct buffer {
    const void *handle;
    uint64_t bytes;
    uint32_t kind, function, stack, pixel_bytes;
    _Atomic uint32_t id;
    uint32_t references; /* the program's, and its views' */
    uint32_t generation;
    bool on_host;
    struct buffer *parent;
    struct mapping *_Atomic maps; /* that are open; a program need not close them */
};

static struct lock lock;  /* for changes to any buffer, and to the variables below */
static void *allocations; /* a tsearch() tree of those that are known by address */
static struct mapping *_Atomic maps_of_unknown;
static _Atomic uint64_t live_bytes;
static uint32_t generation; /* of forks */

_Atomic uintptr_t buffers_lowest = UINTPTR_MAX, buffers_highest;

static bool is_allocation(const struct buffer *buffer) {
    return buffer->kind == BUFFER_SVM || buffer->kind == BUFFER_USM;
}

/* Ranges that overlap compare as equal. */
static int by_address(const void *a, const void *b) {
    const struct buffer *left = a, *right = b;
    if ((uintptr_t)left->handle + left->bytes <= (uintptr_t)right->handle) return -1;
    return (uintptr_t)right->handle + right->bytes <= (uintptr_t)left->handle;
}

static struct buffer *allocation_in(const void *address, uint64_t bytes) {
    void **found =
        tfind(&(struct buffer){.handle = address, .bytes = bytes}, &allocations, by_address);
    return found ? *found : NULL;
}

static struct buffer_info info_of(const struct buffer *buffer) {
    if (!buffer) return (struct buffer_info){0};
    return (struct buffer_info){buffer->handle, buffer->id, buffer->pixel_bytes, buffer->bytes,
                                !buffer->on_host};
}

static uint32_t define_buffer(const struct buffer *made, const char *name) {
    return define(
        &(struct record){.kind = RECORD_BUFFER,
                         .buffer = {0, made->kind, made->function, made->stack, string_of(name)}});
}

static void emit(struct memory_record change) {
    change.time_ns = clock_ticks();
    if (change.buffer)
        thread_emit(thread_self(), &(struct ring_slot){RECORD_MEMORY, .memory = change});
}

static void emit_allocation(uint32_t id, int64_t count, uint64_t bytes, uint64_t live) {
    emit((struct memory_record){.buffer = id,
                                .allocated = count,
                                .allocated_bytes = count * (int64_t)bytes,
                                .largest_bytes = count > 0 ? bytes : 0,
                                .live_bytes = live});
}

static uint64_t own_bytes(const struct buffer *buffer) {
    bool counts = buffer->kind != BUFFER_VIEW && buffer->generation == generation;
    return counts ? buffer->bytes : 0;
}

static void free_buffer(struct buffer *buffer) {
    for (struct mapping *mapping = buffer->maps, *next; mapping; mapping = next) {
        next = mapping->next;
        free(mapping);
    }
    free(buffer);
}

/* Drops one reference, and so on down the chain of views. The caller has taken the lock. */
static void unreference_and_unlock(struct buffer *buffer) {
    while (buffer && --buffer->references == 0) {
        if (is_allocation(buffer))
            tdelete(buffer, &allocations, by_address);
        else if (handles_find(HANDLE_MEMORY, buffer->handle) == buffer)
            handles_set(HANDLE_MEMORY, buffer->handle, NULL);
        live_bytes -= own_bytes(buffer);
        uint64_t live = live_bytes;
        lock_release(&lock);
        if (buffer->generation == generation)
            emit((struct memory_record){.buffer = buffer->id,
                                        .freed = 1,
                                        .freed_bytes = buffer->bytes,
                                        .live_bytes = live});
        struct buffer *parent = buffer->parent;
        free_buffer(buffer);
        if (!(buffer = parent)) return;
        lock_acquire(&lock);
    }
    lock_release(&lock);
}

/* An allocation can go unseen, with its context or in a callback; its addresses then come back. */
static void release_overlapping(const struct buffer *made) {
    for (bool found = true; found;) {
        lock_acquire(&lock);
        struct buffer *stale = allocation_in(made->handle, made->bytes);
        found = stale;
        unreference_and_unlock(stale);
    }
}

/* `made` has the handle, the kind and the sizes. */
static void add(struct opencl_call *c, struct buffer made, cl_mem parent) {
    c->value = made.bytes;
    struct buffer *buffer = malloc(sizeof *buffer);
    if (!buffer) {
        tracer_count_loss();
        return;
    }
    made.function = c->call.site.function;
    made.stack = c->call.site.stack;
    made.id = c->call.site.buffer = define_buffer(&made, NULL);
    made.references = 1;
    made.generation = generation;
    *buffer = made;
    if (is_allocation(buffer)) release_overlapping(buffer);

    lock_acquire(&lock);
    if (is_allocation(buffer)) {
        tsearch(buffer, &allocations, by_address);
        buffers_lowest = MIN(buffers_lowest, (uintptr_t)made.handle);
        buffers_highest = MAX(buffers_highest, (uintptr_t)made.handle + made.bytes);
    } else {
        handles_set(HANDLE_MEMORY, made.handle, buffer);
    }
    if ((buffer->parent = handles_find(HANDLE_MEMORY, parent))) buffer->parent->references++;
    live_bytes += own_bytes(buffer);
    uint64_t live = live_bytes;
    if (live > tracer.peak_bytes) tracer.peak_bytes = live;
    lock_release(&lock);
    emit_allocation(made.id, 1, made.bytes, live);
}

void buffer_created(struct opencl_call *c, const void *handle, enum buffer_kind kind,
                    size_t bytes) {
    add(c, (struct buffer){handle, bytes, .kind = kind}, NULL);
}

void host_usm_created(struct opencl_call *c, const void *address, size_t bytes) {
    add(c, (struct buffer){address, bytes, .kind = BUFFER_USM, .on_host = true}, NULL);
}

/* From cl_khr_unified_svm, which older headers lack. A type is an index into the platform's list.
 */
enum { SVM_TYPE_CAPABILITIES = 0x0909, SYSTEM_ALLOCATED = 1 << 1, HOST_OWNED = 1 << 5 };

static bool is_host_type(const struct dispatch *next, cl_context context, cl_uint type) {
    cl_device_id *devices = (void *)QUERY_TEXT(next, clGetContextInfo, context, CL_CONTEXT_DEVICES);
    cl_platform_id platform =
        devices ? QUERY_VALUE(cl_platform_id, next, clGetDeviceInfo, *devices, CL_DEVICE_PLATFORM)
                : NULL;
    free(devices);
    cl_bitfield types[64] = {0};
    if (platform)
        NEXT(next, clGetPlatformInfo)(platform, SVM_TYPE_CAPABILITIES, sizeof types, types, NULL);
    return type < LENGTH(types) && types[type] & (SYSTEM_ALLOCATED | HOST_OWNED);
}

void typed_svm_created(struct opencl_call *c, const void *address, cl_context context, cl_uint type,
                       size_t bytes) {
    bool on_host = is_host_type(c->next, context, type);
    add(c, (struct buffer){address, bytes, .kind = BUFFER_SVM, .on_host = on_host}, NULL);
}

void sub_buffer_created(struct opencl_call *c, cl_mem handle, cl_mem parent,
                        const cl_buffer_region *region) {
    add(c, (struct buffer){handle, region->size, .kind = BUFFER_VIEW}, parent);
}

/* Only the driver knows how large an image or a pipe is. */
static size_t size_of(const struct opencl_call *c, cl_mem handle) {
    return QUERY_VALUE(size_t, c->next, clGetMemObjectInfo, handle, CL_MEM_SIZE);
}

void image_created(struct opencl_call *c, cl_mem handle, const cl_image_desc *description) {
    cl_mem parent = description ? description->buffer : NULL;
    struct buffer image = {handle, size_of(c, handle), .kind = parent ? BUFFER_VIEW : BUFFER_IMAGE};
    image.pixel_bytes = QUERY_VALUE(size_t, c->next, clGetImageInfo, handle, CL_IMAGE_ELEMENT_SIZE);
    add(c, image, parent);
}

void pipe_created(struct opencl_call *c, cl_mem handle) {
    buffer_created(c, handle, BUFFER_PIPE, size_of(c, handle));
}

struct buffer_info buffers_find(const void *memory) {
    return info_of(handles_find(HANDLE_MEMORY, memory));
}

static struct buffer *by_handle_or_address(const void *handle) {
    struct buffer *buffer = handles_find(HANDLE_MEMORY, handle);
    return buffer ? buffer : allocation_in(handle, 1);
}

struct buffer_info buffers_find_address(const void *address) {
    if (!address) return info_of(NULL);
    lock_acquire(&lock);
    struct buffer_info info = info_of(by_handle_or_address(address));
    lock_release(&lock);
    return info;
}

void buffers_retain(const void *memory) {
    lock_acquire(&lock);
    struct buffer *buffer = handles_find(HANDLE_MEMORY, memory);
    if (buffer) buffer->references++;
    lock_release(&lock);
}

struct buffer_info buffers_release(const void *handle) {
    lock_acquire(&lock);
    struct buffer *buffer = by_handle_or_address(handle);
    if (buffer && buffer->handle != handle) buffer = NULL;
    struct buffer_info info = info_of(buffer);
    unreference_and_unlock(buffer);
    return info;
}

void buffer_releasing(struct opencl_call *c, const void *handle) {
    struct buffer_info info = buffers_release(handle);
    if (!info.handle) watch_releasing(handle);
    c->call.site.buffer = info.id;
    c->value = info.bytes;
}

void buffers_name(const void *handle, const char *name) {
    lock_acquire(&lock);
    struct buffer *buffer = by_handle_or_address(handle);
    lock_release(&lock);
    uint32_t id = buffer ? define_buffer(buffer, name) : 0;
    uint32_t old_id = id ? atomic_exchange(&buffer->id, id) : 0;
    if (id != old_id && buffer->generation == generation) {
        emit_allocation(old_id, -1, buffer->bytes, live_bytes);
        emit_allocation(id, 1, buffer->bytes, live_bytes);
    }
}

static struct mapping *_Atomic *maps_of(const void *memory, const void *address) {
    struct buffer *buffer =
        memory ? handles_find(HANDLE_MEMORY, memory) : allocation_in(address, 1);
    return buffer ? &buffer->maps : &maps_of_unknown;
}

void buffers_add_map(const void *memory, const void *address, uint64_t bytes) {
    struct mapping *mapping = address ? malloc(sizeof *mapping) : NULL;
    if (!mapping) return;
    lock_acquire(&lock);
    struct mapping *_Atomic *maps = maps_of(memory, address);
    *mapping = (struct mapping){*maps, memory, address, bytes};
    *maps = mapping;
    lock_release(&lock);
}

uint64_t buffers_take_map(const void *memory, const void *address) {
    lock_acquire(&lock);
    struct mapping *_Atomic *link = maps_of(memory, address), *mapping;
    while ((mapping = *link) && (mapping->memory != memory || mapping->address != address))
        link = &mapping->next;
    if (mapping) *link = mapping->next;
    lock_release(&lock);
    uint64_t bytes = mapping ? mapping->bytes : 0;
    free(mapping);
    return bytes;
}

void buffers_after_fork(void) {
    if (lock.taken) allocations = NULL; /* the tree may be in the middle of a change */
    lock_release(&lock);
    generation++;
    live_bytes = 0;
}
