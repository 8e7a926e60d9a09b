#include "preload/opencl/kernels.h"

#include "preload/opencl/buffers.h"
#include "preload/opencl/programs.h"

uint32_t kernel_define(cl_program program, const char *name) {
    struct kernel_record kernel = {.program = program_id(program), .name = string_of(name)};
    return define(&(struct record){.kind = RECORD_KERNEL, .kernel = kernel});
}

static uint32_t add(cl_kernel handle, const struct kernel *like) {
    struct kernel *kernel = malloc(sizeof *kernel);
    if (kernel) {
        *kernel = *like;
        handles_add(HANDLE_KERNEL, handle, &kernel->refcount);
    }
    return like->id;
}

uint32_t kernel_add_named(cl_kernel handle, cl_program program, const char *name) {
    CAPTURE(kernel_made, handle, name);
    return add(handle, &(struct kernel){.id = kernel_define(program, name)});
}

uint32_t kernel_add(const struct opencl_call *c, cl_kernel handle) {
    char *name = QUERY_TEXT(c->next, clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME);
    uint32_t id = kernel_add_named(
        handle, QUERY_VALUE(cl_program, c->next, clGetKernelInfo, handle, CL_KERNEL_PROGRAM), name);
    free(name);
    return id;
}

void kernel_add_clone(const struct opencl_call *c, cl_kernel clone, cl_kernel original) {
    const struct kernel *like = handles_find(HANDLE_KERNEL, original);
    if (like)
        add(clone, like);
    else
        kernel_add(c, clone);
    CAPTURE(kernel_cloned, clone, original);
}

static uint64_t argument_bytes(const struct kernel *kernel) {
    const void *seen[KERNEL_MAX_ARGUMENTS];
    size_t count = 0;
    uint64_t bytes = 0;
    for (size_t i = 0; kernel && i < KERNEL_MAX_ARGUMENTS; i++) {
        struct buffer_info buffer = buffers_find_address(kernel->arguments[i]);
        size_t earlier = 0;
        while (earlier < count && seen[earlier] != buffer.handle) earlier++;
        if (earlier < count) continue;
        seen[count++] = buffer.handle;
        bytes += buffer.bytes;
    }
    return bytes;
}

void kernel_describe(const struct dispatch *next, cl_kernel handle, cl_device_id device,
                     struct site_record *site) {
    site->local_bytes = QUERY_VALUE(cl_ulong, next, clGetKernelWorkGroupInfo, handle, device,
                                    CL_KERNEL_LOCAL_MEM_SIZE);
    site->private_bytes = QUERY_VALUE(cl_ulong, next, clGetKernelWorkGroupInfo, handle, device,
                                      CL_KERNEL_PRIVATE_MEM_SIZE);
    site->preferred_multiple = QUERY_VALUE(size_t, next, clGetKernelWorkGroupInfo, handle, device,
                                           CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
    site->argument_bytes = argument_bytes(handles_find(HANDLE_KERNEL, handle));
}
