/* What the tracer, which writes a capture, and clprof-replay agree on. docs/replay.md has
 * the rest. */
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#endif

#include <CL/cl.h>
#include <stdbool.h>

#define CAPTURE_FORMAT "clprof-capture"
#define CAPTURE_MANIFEST "capture.json"
#define CAPTURE_SOURCE "kernel.cl"

enum { CAPTURE_VERSION = 1 };

/* The region that reads or writes a whole image. */
static inline void image_region(const cl_image_desc *shape, size_t region[3]) {
    cl_mem_object_type type = shape->image_type;
    bool has_rows = type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
                    type == CL_MEM_OBJECT_IMAGE3D;
    region[0] = shape->image_width;
    region[1] = has_rows ? shape->image_height : 1;
    region[2] = type == CL_MEM_OBJECT_IMAGE3D ? shape->image_depth : 1;
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) region[1] = shape->image_array_size;
    if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY) region[2] = shape->image_array_size;
}
