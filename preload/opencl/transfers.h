/* The hooks that tell which memory a command touches, and how many bytes it moves. */
#pragma once

#include "preload/opencl/api.h"

/* These come before the call, since a callback may release the memory while that blocks. `source`
 * is NULL except in a copy. The svm_ forms take addresses, and serve USM too. */
void touches(struct opencl_call *c, cl_mem buffer, cl_mem source);
void svm_touches(struct opencl_call *c, const void *address, const void *source);

/* The rest are for a command that has been accepted. */
static inline void moves(struct opencl_call *c, uint64_t bytes) {
    c->command.record.bytes = bytes;
}

uint64_t rect_bytes(const size_t *region);
uint64_t image_bytes(const struct opencl_call *c, cl_mem image, const size_t *region);

/* `buffer` is NULL for SVM. */
void mapped(struct opencl_call *c, cl_mem buffer, const void *address, cl_map_flags flags,
            uint64_t bytes);

/* A migration is charged to its first object. */
void migrated(struct opencl_call *c, cl_uint count, const cl_mem *objects,
              cl_mem_migration_flags flags);
void svm_migrated(struct opencl_call *c, cl_uint count, const void **addresses, const size_t *sizes,
                  cl_mem_migration_flags flags);
