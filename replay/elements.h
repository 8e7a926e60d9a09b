/* Compares arrays of numbers, exactly or within a tolerance. */
#pragma once

#include "format/capture.h"

struct element {
    const char *name; /* NULL for bytes of an unknown type */
    size_t bytes;
    enum { ELEMENT_UNSIGNED, ELEMENT_SIGNED, ELEMENT_FLOAT } kind;
    bool is_rounded; /* a tolerance applies */
    bool is_triple;  /* each fourth is padding */
};

/* Of an OpenCL C type such as float4 or uint*. */
struct element element_of_type(const char *type);
struct element element_of_channel(cl_channel_type type);

struct difference {
    size_t count, first; /* of elements */
    double largest;      /* the least tolerance that accepts all; infinite if there is none */
};

/* An element's error is relative to its expected value, or to the lower quartile of the array's if
 * that is larger: a value near zero is often the difference of two that are not. */
struct difference elements_compare(struct element element, const char *expected, const char *found,
                                   size_t count, double tolerance);

/* Interned. */
const char *element_text(struct element element, const char *array, size_t index);
