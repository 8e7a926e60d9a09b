#include "preload/opencl/kernels.h"

#include "preload/definitions.h"
#include "preload/opencl/api.h"
#include "preload/opencl/buffers.h"
#include "preload/opencl/programs.h"

#include <stdlib.h>

static uint32_t add(cl_kernel handle, const struct kernel *like) {
    struct kernel *kernel = malloc(sizeof *kernel);
    if (kernel) {
        *kernel = *like;
        handles_add(HANDLE_KERNEL, handle, &kernel->counted);
    }
    return like->id;
}

static uint32_t add_named(cl_kernel handle, cl_program program, const char *name) {
    struct record record = {.kind = RECORD_KERNEL,
                            .kernel = {0, program_id(program), string_of(name)}};
    return add(handle, &(struct kernel){.id = define(&record)});
}

uint32_t kernel_add(const struct opencl_route *route, cl_kernel handle) {
    char *name = QUERY_TEXT(route, clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME);
    cl_program program = QUERY_VALUE(cl_program, route, clGetKernelInfo, handle, CL_KERNEL_PROGRAM);
    uint32_t id = add_named(handle, program, name);
    free(name);
    return id;
}

static uint64_t argument_bytes(const struct kernel *kernel) {
    const void *seen[KERNEL_MAX_ARGUMENTS];
    size_t count = 0;
    uint64_t bytes = 0;
    for (size_t i = 0; kernel && i < KERNEL_MAX_ARGUMENTS; i++) {
        struct buffer_facts facts = buffers_find_address(kernel->arguments[i]);
        size_t earlier = 0;
        while (earlier < count && seen[earlier] != facts.handle) earlier++;
        if (earlier < count) continue;
        seen[count++] = facts.handle;
        bytes += facts.bytes;
    }
    return bytes;
}

void kernel_describe(const struct opencl_route *route, cl_kernel handle, cl_device_id device,
                     struct site_record *site) {
    site->local_bytes = QUERY_VALUE(cl_ulong, route, clGetKernelWorkGroupInfo, handle, device,
                                    CL_KERNEL_LOCAL_MEM_SIZE);
    site->private_bytes = QUERY_VALUE(cl_ulong, route, clGetKernelWorkGroupInfo, handle, device,
                                      CL_KERNEL_PRIVATE_MEM_SIZE);
    site->preferred_multiple = QUERY_VALUE(size_t, route, clGetKernelWorkGroupInfo, handle, device,
                                           CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
    site->argument_bytes = argument_bytes(handles_find(HANDLE_KERNEL, handle));
}

cl_kernel traced_clCreateKernel(const struct entry *entry, cl_program program, const char *name,
                                cl_int *status) {
    struct call call;
    if (!call_begin(&call)) return NEXT(entry->route, clCreateKernel)(program, name, status);
    cl_kernel kernel = FORWARD(&call, NEXT(entry->route, clCreateKernel)(program, name, status));
    if (kernel) add_named(kernel, program, name);
    counted_end(&call, FUNCTION_clCreateKernel, !kernel);
    return kernel;
}

cl_int traced_clCreateKernelsInProgram(const struct entry *entry, cl_program program, cl_uint room,
                                       cl_kernel *kernels, cl_uint *count_out) {
    struct call call;
    if (!call_begin(&call))
        return NEXT(entry->route, clCreateKernelsInProgram)(program, room, kernels, count_out);
    cl_uint *count = count_out || !kernels ? count_out : &(cl_uint){0};
    cl_int status =
        FORWARD(&call, NEXT(entry->route, clCreateKernelsInProgram)(program, room, kernels, count));
    for (cl_uint i = 0; status == CL_SUCCESS && kernels && i < *count && i < room; i++)
        kernel_add(entry->route, kernels[i]);
    counted_end(&call, FUNCTION_clCreateKernelsInProgram, status);
    return status;
}

cl_kernel traced_clCloneKernel(const struct entry *entry, cl_kernel original, cl_int *status) {
    struct call call;
    if (!call_begin(&call)) return NEXT(entry->route, clCloneKernel)(original, status);
    cl_kernel clone = FORWARD(&call, NEXT(entry->route, clCloneKernel)(original, status));
    const struct kernel *like = handles_find(HANDLE_KERNEL, original);
    if (clone && like) add(clone, like);
    if (clone && !like) kernel_add(entry->route, clone);
    counted_end(&call, FUNCTION_clCloneKernel, !clone);
    return clone;
}

RETAIN_AND_RELEASE(Kernel, cl_kernel, HANDLE_KERNEL)

static inline void note_argument(cl_kernel handle, cl_uint index, const void *value) {
    struct kernel *kernel = handles_find(HANDLE_KERNEL, handle);
    if (kernel && index < KERNEL_MAX_ARGUMENTS) kernel->arguments[index] = value;
}

cl_int traced_clSetKernelArg(const struct entry *entry, cl_kernel kernel, cl_uint index,
                             size_t size, const void *value) {
    struct call call;
    if (!call_begin(&call)) return NEXT(entry->route, clSetKernelArg)(kernel, index, size, value);
    cl_int status = FORWARD(&call, NEXT(entry->route, clSetKernelArg)(kernel, index, size, value));
    if (status == CL_SUCCESS && size == sizeof(void *)) {
        const void *pointer = NULL;
        if (value) memcpy(&pointer, value, sizeof pointer);
        note_argument(kernel, index, pointer);
    }
    counted_end(&call, FUNCTION_clSetKernelArg, status);
    return status;
}

static cl_int set_address(const struct entry *entry, enum function function, cl_kernel kernel,
                          cl_uint index, const void *address) {
    struct call call;
    bool traced = call_begin(&call);
    cl_int status = FORWARD_IF(traced, &call,
                               ((clSetKernelArgSVMPointer_type *)route_take(
                                   entry->route, function))(kernel, index, address));
    if (status == CL_SUCCESS) note_argument(kernel, index, address);
    if (traced) counted_end(&call, function, status);
    return status;
}

cl_int traced_clSetKernelArgSVMPointer(const struct entry *entry, cl_kernel kernel, cl_uint index,
                                       const void *address) {
    return set_address(entry, FUNCTION_clSetKernelArgSVMPointer, kernel, index, address);
}

cl_int traced_clSetKernelArgMemPointerINTEL(const struct entry *entry, cl_kernel kernel,
                                            cl_uint index, const void *address) {
    return set_address(entry, FUNCTION_clSetKernelArgMemPointerINTEL, kernel, index, address);
}
