/* Kernel objects and their launches. */
#include "tests/sim/sim.h"

static cl_kernel kernel_new(cl_program program, struct definition *definition, cl_int *status) {
    cl_kernel kernel = object_new(KIND_KERNEL, sizeof *kernel, status);
    program->object.references++;
    program->kernels++;
    kernel->program = program;
    kernel->definition = definition;
    return kernel;
}

static cl_kernel create(cl_program program, const char *name, cl_int *status) {
    if (!is(program, KIND_PROGRAM)) return refuse(status, CL_INVALID_PROGRAM);
    if (program->status != CL_BUILD_SUCCESS) return refuse(status, CL_INVALID_PROGRAM_EXECUTABLE);
    if (!name) return refuse(status, CL_INVALID_VALUE);
    for (struct definition *found = program->definitions; found; found = found->next_in_program)
        if (!strcmp(found->name, name)) return kernel_new(program, found, status);
    return refuse(status, CL_INVALID_KERNEL_NAME);
}

static cl_int create_all(cl_program program, cl_uint capacity, cl_kernel *kernels, cl_uint *count) {
    size_t needed;
    cl_int status =
        dispatch.clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof needed, &needed, NULL);
    if (status) return status;
    if (kernels && capacity < needed) return CL_INVALID_VALUE;
    for (struct definition *next = program->definitions; kernels && next;
         next = next->next_in_program)
        *kernels++ = kernel_new(program, next, NULL);
    if (count) *count = needed;
    return CL_SUCCESS;
}

static cl_kernel clone_kernel(cl_kernel kernel, cl_int *status) {
    if (!is(kernel, KIND_KERNEL)) return refuse(status, CL_INVALID_KERNEL);
    cl_kernel twin = kernel_new(kernel->program, kernel->definition, status);
    twin->argument_ns = kernel->argument_ns;
    return twin;
}

static cl_int retain(cl_kernel kernel) {
    return object_retain(kernel, KIND_KERNEL, CL_INVALID_KERNEL);
}

static cl_int release(cl_kernel kernel) {
    if (!is(kernel, KIND_KERNEL)) return CL_INVALID_KERNEL;
    if (!object_release(&kernel->object)) return CL_SUCCESS;
    kernel->program->kernels--;
    program_release(kernel->program);
    object_free(&kernel->object);
    return CL_SUCCESS;
}

cl_int kernel_set_pointer(cl_kernel kernel, cl_uint index, const void *pointer) {
    if (!is(kernel, KIND_KERNEL)) return CL_INVALID_KERNEL;
    return index < kernel->definition->argument_count ? CL_SUCCESS : CL_INVALID_ARG_INDEX;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *argument) {
    cl_int status = kernel_set_pointer(kernel, index, argument);
    if (status || (int)index != kernel->definition->duration_argument) return status;
    if (!argument) return CL_INVALID_ARG_VALUE;
    if (size != sizeof(cl_uint) && size != sizeof(cl_ulong)) return CL_INVALID_ARG_SIZE;
    kernel->argument_ns = 0;
    memcpy(&kernel->argument_ns, argument, size); /* the device is little-endian */
    return CL_SUCCESS;
}

static cl_int set_exec_info(cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                            const void *info) {
    return is(kernel, KIND_KERNEL) ? CL_SUCCESS : CL_INVALID_KERNEL;
}

static cl_int get_info(cl_kernel kernel, cl_kernel_info name, QUERY) {
    if (!is(kernel, KIND_KERNEL)) return CL_INVALID_KERNEL;
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return ANSWER_TEXT(kernel->definition->name);
    case CL_KERNEL_NUM_ARGS: return ANSWER(cl_uint, kernel->definition->argument_count);
    case CL_KERNEL_REFERENCE_COUNT: return ANSWER(cl_uint, kernel->object.references);
    case CL_KERNEL_CONTEXT: return ANSWER(cl_context, kernel->program->context);
    case CL_KERNEL_PROGRAM: return ANSWER(cl_program, kernel->program);
    case CL_KERNEL_ATTRIBUTES: return ANSWER_TEXT("");
    default: return CL_INVALID_VALUE;
    }
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                             QUERY) {
    static const size_t unspecified[3];
    if (!is(kernel, KIND_KERNEL)) return CL_INVALID_KERNEL;
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return ANSWER(size_t, 1024);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return ANSWER_BYTES(unspecified, sizeof unspecified);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return ANSWER(size_t, 32);
    case CL_KERNEL_LOCAL_MEM_SIZE: return ANSWER(cl_ulong, kernel->definition->local_bytes);
    case CL_KERNEL_PRIVATE_MEM_SIZE: return ANSWER(cl_ulong, kernel->definition->private_bytes);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int get_argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, QUERY) {
    return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

static cl_int get_sub_group_info(cl_kernel kernel, cl_device_id device,
                                 cl_kernel_sub_group_info name, size_t input_size,
                                 const void *input, QUERY) {
    return CL_INVALID_OPERATION;
}

cl_int kernel_command(cl_kernel kernel, cl_uint dimensions, const size_t *global,
                      const size_t *local, struct command *command) {
    if (!is(kernel, KIND_KERNEL)) return CL_INVALID_KERNEL;
    if (dimensions < 1 || dimensions > 3) return CL_INVALID_WORK_DIMENSION;
    size_t items = global ? 1 : 0;
    for (cl_uint i = 0; global && i < dimensions; i++) {
        if (local && (!local[i] || global[i] % local[i])) return CL_INVALID_WORK_GROUP_SIZE;
        items *= global[i];
    }
    definition_launch(kernel, items, command);
    return CL_SUCCESS;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, WAITS) {
    /* A short cut, which keeps the benchmarks' bare launch cheap. */
    if (dimensions == 1 && !local && is(kernel, KIND_KERNEL) && kernel->definition->is_constant)
        return enqueue(queue, &kernel->definition->constant, false, PASS_WAITS);
    struct command command;
    cl_int status = kernel_command(kernel, dimensions, global, local, &command);
    return status ? status : enqueue(queue, &command, false, PASS_WAITS);
}

static cl_int launch_task(cl_command_queue queue, cl_kernel kernel, WAITS) {
    return launch(queue, kernel, 1, NULL, &(size_t){1}, NULL, PASS_WAITS);
}

static cl_int launch_native(cl_command_queue queue, void (*function)(void *), void *arguments,
                            size_t size, cl_uint count, const cl_mem *objects, const void **places,
                            WAITS) {
    if (!function) return CL_INVALID_VALUE;
    cl_int status = enqueue_transfer(queue, CL_COMMAND_NATIVE_KERNEL, 0, false, PASS_WAITS);
    if (!status) function(arguments);
    return status;
}

void kernel_install(void) {
    dispatch.clCreateKernel = create;
    dispatch.clCreateKernelsInProgram = create_all;
    dispatch.clCloneKernel = clone_kernel;
    dispatch.clRetainKernel = retain;
    dispatch.clReleaseKernel = release;
    dispatch.clSetKernelArg = set_argument;
    dispatch.clSetKernelArgSVMPointer = kernel_set_pointer;
    dispatch.clSetKernelExecInfo = set_exec_info;
    dispatch.clGetKernelInfo = get_info;
    dispatch.clGetKernelWorkGroupInfo = get_group_info;
    dispatch.clGetKernelArgInfo = get_argument_info;
    dispatch.clGetKernelSubGroupInfo = get_sub_group_info;
    dispatch.clEnqueueNDRangeKernel = launch;
    dispatch.clEnqueueTask = launch_task;
    dispatch.clEnqueueNativeKernel = launch_native;
}
