/* Which arguments count as outputs, and how they differ from what is expected. */
#pragma once

#include "replay/elements.h"
#include "replay/request.h"
#include "replay/stage.h"

struct output {
    const char *title; /* argument 2 (sums) */
    const struct argument *argument;
    struct element element;
    bool counts;
};

/* A struct output for each argument that is memory, with the names and types that this kernel has.
 * NULL with an error for an --output that names none. */
GArray *outputs_choose(const struct request *request, const struct capture *capture,
                       cl_kernel kernel, GError **error);

/* Says how the memory that the stage has read differs from `expected`, which is by memory. NULL if
 * it does not, and else interned. */
const char *outputs_difference(const GArray *outputs, const struct stage *stage,
                               const char *const *expected, double tolerance);
