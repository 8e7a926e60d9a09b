/* The hooks that tell which memory a command touches, and how many bytes. */
#pragma once

#include "preload/opencl/api.h"

uint64_t rect_bytes(const size_t *region);
uint64_t image_bytes(const struct opencl_call *c, cl_mem image, const size_t *region);

/* `source` is NULL except in a copy. The svm_ forms take addresses, and serve USM too. */
void transfer(struct opencl_call *c, cl_mem buffer, cl_mem source, uint64_t bytes);
void svm_transfer(struct opencl_call *c, const void *address, const void *source, uint64_t bytes);

void mapped(struct opencl_call *c, cl_mem buffer, const void *address, uint64_t bytes);
void svm_mapped(struct opencl_call *c, const void *address, uint64_t bytes);

/* A migration is charged to its first object. */
void migrated(struct opencl_call *c, cl_uint count, const cl_mem *objects);
void svm_migrated(struct opencl_call *c, cl_uint count, const void **addresses,
                  const size_t *sizes);
