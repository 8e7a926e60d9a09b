/* How the tracer calls the next OpenCL implementation in line. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#include "preload/base/tracer.h"

#include <CL/cl_icd.h>
#include <stdlib.h>

enum { DISPATCH_SLOTS = sizeof(cl_icd_dispatch) / sizeof(void *) };
#define SLOT_OF(name) (offsetof(cl_icd_dispatch, name) / sizeof(void *))

/* It is never freed, and no function of table.h is NULL in it. */
struct dispatch {
    /* Calls go to an ICD loader, which may pass them to the tracer again, as a layer. Each call
     * then carries a token, by which the layer knows that it has been recorded. */
    bool needs_token;
    const void *loader; /* its base address, unless another library stands before it */
    union {
        cl_icd_dispatch table;
        void *slots[DISPATCH_SLOTS];
    };
};

/* The slot, plus 1, of the call on its way through the loader. The layer clears it, because a flag
 * for the whole call would hide the calls that a callback makes meanwhile. */
INTERNAL THREAD_LOCAL uint16_t dispatch_token;

static inline uint16_t token_for(const struct dispatch *next, size_t slot) {
    return next->needs_token ? (uint16_t)(slot + 1) : 0;
}

static inline void set_token(uint16_t token) {
    if (token) dispatch_token = token;
}

/* The function for a call of the tracer's own, which must be made at once. */
#define NEXT(next, name) (set_token(token_for(next, SLOT_OF(name))), (next)->table.name)

/* What is below the tracer as a layer, or NULL. clInitLayer() publishes it here. */
INTERNAL const struct dispatch *_Atomic dispatch_below_layer;
INTERNAL bool dispatch_layer_is_first; /* no other layer is called before the tracer */

/* A dispatch with the same effect, but without any detour through the loader and back. */
const struct dispatch *dispatch_shorten(const struct dispatch *next);

/* Answers a clGet*Info() as the specification prescribes for all of them. */
cl_int answer_query(const void *answer, size_t size, size_t capacity, void *value,
                    size_t *size_out);

/* The text that a clGet*Info() gives for these leading arguments, to be freed; NULL when none. */
#define QUERY_TEXT(next, name, ...)                                                                \
    __extension__({                                                                                \
        size_t size = 0;                                                                           \
        char *answer = NULL;                                                                       \
        if (NEXT(next, name)(__VA_ARGS__, 0, NULL, &size) == CL_SUCCESS && size &&                 \
            size <= TRACE_MAX_TEXT && (answer = calloc(size + 1, 1)))                              \
            NEXT(next, name)(__VA_ARGS__, size, answer, NULL);                                     \
        answer;                                                                                    \
    })

/* The same for a value of fixed size; 0 when there is none. */
#define QUERY_VALUE(type, next, name, ...)                                                         \
    __extension__({                                                                                \
        type answer = 0;                                                                           \
        NEXT(next, name)(__VA_ARGS__, sizeof(type), &answer, NULL) == CL_SUCCESS ? answer : 0;     \
    })
