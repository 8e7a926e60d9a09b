/* Kernel objects. The tracer holds no reference to one: a live kernel keeps its program from being
 * built again. Any thread may call. */
#ifndef CLPROF_PRELOAD_OPENCL_KERNELS_H
#define CLPROF_PRELOAD_OPENCL_KERNELS_H

#include "preload/opencl/handles.h"
#include "preload/opencl/route.h"

enum { KERNEL_MAX_ARGUMENTS = 64 };

struct kernel {
    struct counted counted;
    uint32_t id;
    /* Values of a pointer's size, which may be memory objects or addresses. */
    const void *arguments[KERNEL_MAX_ARGUMENTS];
};

/* The id of its definition; 0 for one that is not known. */
static inline uint32_t kernel_id(cl_kernel handle) {
    const struct kernel *kernel = handles_find(HANDLE_KERNEL, handle);
    return kernel ? kernel->id : 0;
}

/* For a valid kernel that is new, or whose making was not seen. Returns its id. */
uint32_t kernel_add(const struct opencl_route *route, cl_kernel handle);

/* Fills in a site's kernel figures. */
void kernel_describe(const struct opencl_route *route, cl_kernel handle, cl_device_id device,
                     struct site_record *site);

#endif
