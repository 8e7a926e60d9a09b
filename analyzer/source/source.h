/* Finds a kernel in OpenCL C source, without compiling it. Takes any bytes, in linear time. */
#pragma once

#include "analyzer/model/model.h"

struct source_kernel {
    char *file;        /* from the #line in force, or NULL; the caller frees it with g_free */
    uint32_t line;     /* of the kernel's name, as a compiler would number it */
    size_t begin, end; /* offsets of the definition: from its first line to the closing brace */
    bool has_loop;     /* it, or a function or macro before it, has a for, while or goto */
};

/* False when the source does not define the name, as when a macro puts it together. Conditions are
 * not evaluated, "#if 0" apart: of several definitions this is the first. */
bool source_find_kernel(struct string source, const char *name, struct source_kernel *found);

/* Where the kernel is defined, such as "unsharp.cl:46", as an interned string; or NULL. */
const char *kernel_position(const struct kernel *kernel);
