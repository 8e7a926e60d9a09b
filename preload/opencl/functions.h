/* The OpenCL functions as numbers, names and types, and the tracer's version of each. */
#ifndef CLPROF_PRELOAD_OPENCL_FUNCTIONS_H
#define CLPROF_PRELOAD_OPENCL_FUNCTIONS_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#include "preload/opencl/rows.h"
#include "preload/opencl/table.h"
#include "preload/tracer.h"

#include <CL/cl_icd.h>

typedef void error_callback(const char *, const void *, size_t, void *);
typedef void context_callback(cl_context, void *);
typedef void event_callback(cl_event, cl_int, void *);
typedef void memory_callback(cl_mem, void *);
typedef void program_callback(cl_program, void *);
typedef void free_callback(cl_command_queue, cl_uint, void **, void *);
typedef void native_kernel(void *);

enum function {
#define ROW(result, name, ...) FUNCTION_##name,
    EVERY_ROW(ALL_FUNCTIONS)
#undef ROW
        FUNCTION_COUNT
};

/* The core functions come first. */
enum { CORE_FUNCTION_COUNT = FUNCTION_clCreateCommandQueueWithPropertiesKHR };

struct entry;

#define ROW(result, name, ...)                                                                     \
    typedef result name##_type(__VA_ARGS__);                                                       \
    result traced_##name(const struct entry *entry __VA_OPT__(, ) __VA_ARGS__);
EVERY_ROW(ALL_FUNCTIONS)
#undef ROW

INTERNAL const char *const function_names[FUNCTION_COUNT];
INTERNAL _Atomic uint32_t function_ids[FUNCTION_COUNT];

uint32_t function_define(enum function function);

/* The id of its FUNCTION definition. */
static inline uint32_t function_id(enum function function) {
    uint32_t id = atomic_load_explicit(&function_ids[function], memory_order_acquire);
    return id ? id : function_define(function);
}

#endif
