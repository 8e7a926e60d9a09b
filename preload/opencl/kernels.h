/* Kernel objects. The tracer holds no reference to one, because a live kernel keeps its program
 * from being built again. Any thread may call. */
#pragma once

#include "preload/opencl/capture_hooks.h"

enum { KERNEL_MAX_ARGUMENTS = 64 };

struct kernel {
    struct refcount refcount;
    uint32_t id;
    /* Values of a pointer's size, which may be memory objects or addresses. */
    const void *arguments[KERNEL_MAX_ARGUMENTS];
};

/* The id of its definition, or 0 for one that is not known. */
static inline uint32_t kernel_id(cl_kernel handle) {
    const struct kernel *kernel = handles_find(HANDLE_KERNEL, handle);
    return kernel ? kernel->id : 0;
}

/* The id of a definition. `program` is NULL for work that is launched without a kernel object. */
uint32_t kernel_define(cl_program program, const char *name);

/* For a valid kernel that is new, or whose creation was not seen. The first two return its id. */
uint32_t kernel_add(const struct opencl_call *c, cl_kernel handle);
uint32_t kernel_add_named(cl_kernel handle, cl_program program, const char *name);
void kernel_add_clone(const struct opencl_call *c, cl_kernel clone, cl_kernel original);

/* The parameters are those of argument_set() in struct capture_hooks. */
static inline void kernel_set_argument(cl_kernel handle, cl_uint index, size_t size,
                                       const void *value, const char *copier) {
    CAPTURE(argument_set, handle, index, size, value, copier);
    struct kernel *kernel = size == sizeof(void *) ? handles_find(HANDLE_KERNEL, handle) : NULL;
    if (kernel && index < KERNEL_MAX_ARGUMENTS)
        memcpy(&kernel->arguments[index], value ? value : &(void *){NULL}, sizeof(void *));
}

/* Fills in a site's kernel figures. */
void kernel_describe(const struct dispatch *next, cl_kernel handle, cl_device_id device,
                     struct site_record *site);
