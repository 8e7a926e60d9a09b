/* The memory that the program holds: buffers, images, pipes, and SVM and USM allocations. An
 * object is held until the program's last release of it and of its views. Any thread may call. */
#ifndef CLPROF_PRELOAD_OPENCL_BUFFERS_H
#define CLPROF_PRELOAD_OPENCL_BUFFERS_H

#include "format/records.h"

/* What is known of an object; all zero for an unknown one. */
struct buffer_facts {
    const void *handle; /* a cl_mem, or the start of an allocation */
    uint32_t id;        /* of its BUFFER definition */
    uint32_t pixel_bytes;
    uint64_t bytes;
};

struct new_buffer {
    const void *handle;
    const void *parent; /* the cl_mem under a view */
    uint32_t kind, function, stack;
    uint32_t pixel_bytes;
    uint64_t bytes;
};

/* Returns the id of its definition. */
uint32_t buffers_add(const struct new_buffer *buffer);

struct buffer_facts buffers_find(const void *memory);

/* The same, or the allocation that holds this address. Takes a lock. */
struct buffer_facts buffers_find_address(const void *address);

void buffers_retain(const void *memory);

/* For a cl_mem or the start of an allocation, before the driver can reuse the handle. */
struct buffer_facts buffers_release(const void *handle);

/* Names a cl_mem, or the allocation that holds an address, if it is known. For calls from outside
 * the tracer; keeps errno. */
void buffers_name(const void *handle, const char *name);

/* An unmap carries no size, so each open map is remembered. `memory` is NULL for SVM. */
void buffers_add_map(const void *memory, const void *address, uint64_t bytes);
uint64_t buffers_take_map(const void *memory, const void *address);

uint64_t buffers_peak_bytes(void);

/* In a forked child, which does not answer for its parent's memory. `was_changing`: a thread held
 * tracer.tables at the fork. */
void buffers_forget(bool was_changing);

#endif
