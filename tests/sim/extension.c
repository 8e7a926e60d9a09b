/* The extensions that tests/README.md lists.
 *
 * Platforms 0 and 1 have them and the others do not. As with two vendors' drivers, the entry points
 * that a tracer wraps most differ between the two, and refuse the other platform's objects. */
#include "tests/sim/sim.h"

struct _cl_command_buffer_khr {
    struct object object;
    cl_command_queue queue;
    uint64_t duration_ns;
    bool is_final;
};

static cl_command_buffer_khr create_commands(cl_uint count, const cl_command_queue *queues,
                                             const cl_command_buffer_properties_khr *list,
                                             cl_int *status) {
    if (count != 1 || !queues) return refuse(status, CL_INVALID_VALUE);
    if (dispatch.clRetainCommandQueue(*queues)) return refuse(status, CL_INVALID_COMMAND_QUEUE);
    cl_command_buffer_khr commands = object_new(KIND_COMMAND_BUFFER, sizeof *commands, status);
    commands->queue = *queues;
    return commands;
}

static cl_int retain_commands(cl_command_buffer_khr commands) {
    return object_retain(commands, KIND_COMMAND_BUFFER, CL_INVALID_COMMAND_BUFFER_KHR);
}

static cl_int release_commands(cl_command_buffer_khr commands) {
    if (!is(commands, KIND_COMMAND_BUFFER)) return CL_INVALID_COMMAND_BUFFER_KHR;
    if (!object_release(&commands->object)) return CL_SUCCESS;
    dispatch.clReleaseCommandQueue(commands->queue);
    object_free(&commands->object);
    return CL_SUCCESS;
}

static cl_int finalize_commands(cl_command_buffer_khr commands) {
    if (!is(commands, KIND_COMMAND_BUFFER)) return CL_INVALID_COMMAND_BUFFER_KHR;
    commands->is_final = true;
    return CL_SUCCESS;
}

static cl_command_buffer_khr remap_commands(cl_command_buffer_khr original, cl_bool automatic,
                                            cl_uint count, const cl_command_queue *queues,
                                            cl_uint handle_count, const void *handles,
                                            void *new_handles, cl_int *status) {
    if (!is(original, KIND_COMMAND_BUFFER)) return refuse(status, CL_INVALID_COMMAND_BUFFER_KHR);
    cl_command_buffer_khr commands = create_commands(count, queues, NULL, status);
    if (!commands) return NULL;
    commands->duration_ns = original->duration_ns;
    commands->is_final = original->is_final;
    return commands;
}

static cl_int get_commands_info(cl_command_buffer_khr commands, cl_command_buffer_info_khr name,
                                QUERY) {
    if (!is(commands, KIND_COMMAND_BUFFER)) return CL_INVALID_COMMAND_BUFFER_KHR;
    switch (name) {
    case CL_COMMAND_BUFFER_QUEUES_KHR: return ANSWER(cl_command_queue, commands->queue);
    case CL_COMMAND_BUFFER_NUM_QUEUES_KHR: return ANSWER(cl_uint, 1);
    case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR: return ANSWER(cl_uint, commands->object.references);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int record_launch(cl_command_buffer_khr commands, cl_command_queue queue,
                            const cl_properties *list, cl_kernel kernel, cl_uint dimensions,
                            const size_t *offset, const size_t *global, const size_t *local,
                            cl_uint point_count, const cl_sync_point_khr *points,
                            cl_sync_point_khr *point, cl_mutable_command_khr *handle) {
    if (!is(commands, KIND_COMMAND_BUFFER)) return CL_INVALID_COMMAND_BUFFER_KHR;
    if (commands->is_final) return CL_INVALID_OPERATION;
    struct command command;
    cl_int status = kernel_command(kernel, dimensions, global, local, &command);
    if (!status) commands->duration_ns += command.duration_ns;
    return status;
}

static bool context_on(unsigned platform, cl_context context) {
    return is(context, KIND_CONTEXT) && context->devices[0]->platform->index == platform;
}

static bool queue_on(unsigned platform, cl_command_queue queue) {
    return is(queue, KIND_QUEUE) && context_on(platform, queue->context);
}

static cl_int run_commands(unsigned platform, const cl_command_queue *queues,
                           cl_command_buffer_khr commands, WAITS) {
    if (!is(commands, KIND_COMMAND_BUFFER)) return CL_INVALID_COMMAND_BUFFER_KHR;
    if (!commands->is_final) return CL_INVALID_OPERATION;
    cl_command_queue queue = queues ? *queues : commands->queue;
    if (!queue_on(platform, queue)) return CL_INVALID_COMMAND_QUEUE;
    struct command command = {.type = CL_COMMAND_COMMAND_BUFFER_KHR,
                              .duration_ns = commands->duration_ns};
    return enqueue(queue, &command, false, PASS_WAITS);
}

static void *allocate_host(cl_context context, const cl_mem_properties_intel *list, size_t size,
                           cl_uint alignment, cl_int *status) {
    void *pointer = dispatch.clSVMAlloc(context, 0, size, alignment);
    if (status) *status = pointer ? CL_SUCCESS : CL_INVALID_BUFFER_SIZE;
    return pointer;
}

static cl_int free_unified(cl_context context, void *pointer) {
    if (!is(context, KIND_CONTEXT)) return CL_INVALID_CONTEXT;
    free(pointer);
    return CL_SUCCESS;
}

static cl_int fill_unified(cl_command_queue queue, void *target, const void *pattern,
                           size_t pattern_size, size_t size, WAITS) {
    return dispatch.clEnqueueSVMMemFill(queue, target, pattern, pattern_size, size, PASS_WAITS);
}

static cl_int set_unified(cl_command_queue queue, void *target, cl_int byte, size_t size, WAITS) {
    return fill_unified(queue, target, &(char){(char)byte}, 1, size, PASS_WAITS);
}

static cl_int migrate_unified(cl_command_queue queue, const void *pointer, size_t size,
                              cl_mem_migration_flags flags, WAITS) {
    return enqueue_transfer(queue, CL_COMMAND_MIGRATEMEM_INTEL, size, false, PASS_WAITS);
}

static cl_int advise_unified(cl_command_queue queue, const void *pointer, size_t size,
                             cl_mem_advice_intel advice, WAITS) {
    return enqueue_transfer(queue, CL_COMMAND_MEMADVISE_INTEL, 0, false, PASS_WAITS);
}

static void *allocate_typed(cl_context context, const cl_properties *list, cl_uint type,
                            size_t size, cl_int *status) {
    return type > 1 ? refuse(status, CL_INVALID_VALUE)
                    : allocate_host(context, NULL, size, 0, status);
}

static cl_int free_typed(cl_context context, const cl_properties *list, cl_bitfield flags,
                         void *pointer) {
    return free_unified(context, pointer);
}

/* Semaphores and external memory hold nothing up here. */
static cl_int use_semaphores(cl_command_queue queue, cl_uint count, const void *semaphores,
                             const cl_ulong *payloads, WAITS) {
    if (!count || !semaphores) return CL_INVALID_VALUE;
    return dispatch.clEnqueueMarkerWithWaitList(queue, PASS_WAITS);
}

#define PLATFORM_ENTRIES(n)                                                                        \
    static cl_command_queue create_queue_##n(cl_context context, cl_device_id device,              \
                                             const cl_queue_properties *list, cl_int *status) {    \
        if (!context_on(n, context)) return refuse(status, CL_INVALID_CONTEXT);                    \
        return queue_create(context, device, list, status);                                        \
    }                                                                                              \
    static cl_int run_commands_##n(cl_uint count, cl_command_queue *queues,                        \
                                   cl_command_buffer_khr commands, WAITS) {                        \
        return run_commands(n, queues, commands, PASS_WAITS);                                      \
    }                                                                                              \
    static void *allocate_##n(cl_context context, cl_device_id device,                             \
                              const cl_mem_properties_intel *list, size_t size, cl_uint alignment, \
                              cl_int *status) {                                                    \
        if (!context_on(n, context)) return refuse(status, CL_INVALID_CONTEXT);                    \
        return allocate_host(context, list, size, alignment, status);                              \
    }                                                                                              \
    static cl_int copy_##n(cl_command_queue queue, cl_bool blocking, void *target,                 \
                           const void *source, size_t size, WAITS) {                               \
        if (!queue_on(n, queue)) return CL_INVALID_COMMAND_QUEUE;                                  \
        return dispatch.clEnqueueSVMMemcpy(queue, blocking, target, source, size, PASS_WAITS);     \
    }

PLATFORM_ENTRIES(0)
PLATFORM_ENTRIES(1)

void *extension_for(cl_platform_id platform, const char *name) {
    const struct {
        const char *name;
        void *first, *second; /* no second: the same for both platforms */
    } entries[] = {
        {"clCreateCommandQueueWithPropertiesKHR", create_queue_0, create_queue_1},
        {"clCreateCommandBufferKHR", create_commands, NULL},
        {"clRetainCommandBufferKHR", retain_commands, NULL},
        {"clReleaseCommandBufferKHR", release_commands, NULL},
        {"clFinalizeCommandBufferKHR", finalize_commands, NULL},
        {"clGetCommandBufferInfoKHR", get_commands_info, NULL},
        {"clCommandNDRangeKernelKHR", record_launch, NULL},
        {"clEnqueueCommandBufferKHR", run_commands_0, run_commands_1},
        {"clHostMemAllocINTEL", allocate_host, NULL},
        {"clDeviceMemAllocINTEL", allocate_0, allocate_1},
        {"clSharedMemAllocINTEL", allocate_0, allocate_1},
        {"clMemFreeINTEL", free_unified, NULL},
        {"clMemBlockingFreeINTEL", free_unified, NULL},
        {"clSetKernelArgMemPointerINTEL", kernel_set_pointer, NULL},
        {"clEnqueueMemcpyINTEL", copy_0, copy_1},
        {"clEnqueueMemFillINTEL", fill_unified, NULL},
        {"clEnqueueMemsetINTEL", set_unified, NULL},
        {"clEnqueueMigrateMemINTEL", migrate_unified, NULL},
        {"clEnqueueMemAdviseINTEL", advise_unified, NULL},
        {"clRemapCommandBufferKHR", remap_commands, NULL},
        {"clCreateBufferWithPropertiesINTEL", dispatch.clCreateBufferWithProperties, NULL},
        {"clSVMAllocWithPropertiesKHR", allocate_typed, NULL},
        {"clSVMFreeWithPropertiesKHR", free_typed, NULL},
        {"clSVMAllocARM", dispatch.clSVMAlloc, NULL},
        {"clSVMFreeARM", dispatch.clSVMFree, NULL},
        {"clEnqueueSVMFreeARM", dispatch.clEnqueueSVMFree, NULL},
        {"clEnqueueSVMMemcpyARM", dispatch.clEnqueueSVMMemcpy, NULL},
        {"clEnqueueSVMMemFillARM", dispatch.clEnqueueSVMMemFill, NULL},
        {"clEnqueueSVMMapARM", dispatch.clEnqueueSVMMap, NULL},
        {"clEnqueueSVMUnmapARM", dispatch.clEnqueueSVMUnmap, NULL},
        {"clSetKernelArgSVMPointerARM", kernel_set_pointer, NULL},
        {"clEnqueueMigrateMemObjectEXT", dispatch.clEnqueueMigrateMemObjects, NULL},
        {"clEnqueueWaitSemaphoresKHR", use_semaphores, NULL},
        {"clEnqueueSignalSemaphoresKHR", use_semaphores, NULL},
        {"clEnqueueAcquireExternalMemObjectsKHR", dispatch.clEnqueueAcquireGLObjects, NULL},
        {"clEnqueueReleaseExternalMemObjectsKHR", dispatch.clEnqueueReleaseGLObjects, NULL},
        {"clEnqueueAcquireVA_APIMediaSurfacesINTEL", dispatch.clEnqueueAcquireGLObjects, NULL},
        {"clEnqueueReleaseVA_APIMediaSurfacesINTEL", dispatch.clEnqueueReleaseGLObjects, NULL},
    };
    if (!is(platform, KIND_PLATFORM) || platform->index > 1 || !name) return NULL;
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++)
        if (!strcmp(name, entries[i].name))
            return platform->index && entries[i].second ? entries[i].second : entries[i].first;
    return NULL;
}
