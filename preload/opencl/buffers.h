/* The memory that the program holds: buffers, images, pipes, and SVM and USM allocations. An
 * object is held until the program's last release of it and of its views. Any thread may call. */
#pragma once

#include "preload/opencl/api.h"

/* What is known of an object; all zero for an unknown one. */
struct buffer_info {
    const void *handle; /* a cl_mem, or the start of an allocation */
    uint32_t id;        /* of its BUFFER definition */
    uint32_t pixel_bytes;
    uint64_t bytes;
    bool on_device; /* unless it was asked for in the host's memory */
};

/* The hooks for an object that has been created. */
void buffer_created(struct opencl_call *c, const void *handle, enum buffer_kind kind, size_t bytes);
void host_usm_created(struct opencl_call *c, const void *address, size_t bytes);
void typed_svm_created(struct opencl_call *c, const void *address, cl_context context, cl_uint type,
                       size_t bytes);
void sub_buffer_created(struct opencl_call *c, cl_mem handle, cl_mem parent,
                        const cl_buffer_region *region);
void image_created(struct opencl_call *c, cl_mem handle, const cl_image_desc *description);
void pipe_created(struct opencl_call *c, cl_mem handle);

struct buffer_info buffers_find(const void *memory);

/* The same, or the allocation that holds this address. Takes a lock. */
struct buffer_info buffers_find_address(const void *address);

INTERNAL _Atomic uintptr_t buffers_lowest, buffers_highest;

/* False for most addresses that are in no allocation. Takes no lock. */
static inline bool buffers_may_hold(const void *address) {
    return (uintptr_t)address >= RELAXED_LOAD(buffers_lowest) &&
           (uintptr_t)address < RELAXED_LOAD(buffers_highest);
}

void buffers_retain(const void *memory);

/* For a cl_mem or the start of an allocation, before the driver can reuse the handle. The second is
 * the hook that also puts the object in the call's record. */
struct buffer_info buffers_release(const void *handle);
void buffer_releasing(struct opencl_call *c, const void *handle);

/* Names a cl_mem, or the allocation that holds an address, if it is known. */
void buffers_name(const void *handle, const char *name);

/* An unmap carries no size, so each open map is remembered. `memory` is NULL for SVM. */
void buffers_add_map(const void *memory, const void *address, uint64_t bytes);
uint64_t buffers_take_map(const void *memory, const void *address);

/* A forked child does not count its parent's memory. */
void buffers_after_fork(void);
