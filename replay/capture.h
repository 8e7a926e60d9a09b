/* A capture's folder, read and checked. */
#pragma once

#include "format/capture.h"

#include <glib.h>

struct file {
    const char *name;
    const char *options; /* of a source; else NULL */
    const char *bytes;
    size_t size;
};

struct memory {
    enum { MEMORY_BUFFER, MEMORY_IMAGE, MEMORY_SVM } kind;
    cl_image_format format;
    cl_image_desc shape;
    size_t bytes;
    const char *before, *after; /* equal if the launch left it alone; the second may be NULL */
};

struct argument {
    enum { ARGUMENT_VALUE, ARGUMENT_LOCAL, ARGUMENT_SAMPLER, ARGUMENT_MEMORY } kind;
    size_t bytes;
    const char *value;
    size_t memory, offset;
    cl_uint normalized, addressing, filter;
};

/* A work-group size. All zero leaves it to the driver. */
struct group {
    size_t sizes[3];
};

struct capture {
    const char *folder, *run_id, *kernel, *device, *options;
    size_t launch;
    enum { ORIGIN_SOURCE, ORIGIN_LINKED, ORIGIN_IL, ORIGIN_BINARY } origin;
    const struct file *program; /* the kernel's own source, or the IL or binary */
    cl_uint dimensions;
    size_t global[3], offset[3];
    struct group local;
    bool lacks_outputs;
    GArray *files, *memories, *arguments;
};

bool capture_read(const char *folder, struct capture *capture, GError **error);

/* Also after a failure. */
void capture_clear(struct capture *capture);

static inline const struct memory *capture_memory(const struct capture *capture, size_t index) {
    return &g_array_index(capture->memories, struct memory, index);
}

static inline const struct argument *capture_argument(const struct capture *capture, size_t index) {
    return &g_array_index(capture->arguments, struct argument, index);
}

static inline size_t group_items(struct group group) {
    return group.sizes[0] * MAX(group.sizes[1], 1) * MAX(group.sizes[2], 1);
}

/* 16x16, or "auto" for zeros; interned. */
const char *sizes_text(const size_t sizes[3]);
