/* Shared virtual memory, which here is the host's own. */
#include "tests/sim/sim.h"

static void *svm_allocate(cl_context context, cl_svm_mem_flags flags, size_t size,
                          cl_uint alignment) {
    return is(context, KIND_CONTEXT) && size ? calloc(1, size) : NULL;
}

static void svm_free(cl_context context, void *pointer) {
    if (is(context, KIND_CONTEXT)) free(pointer);
}

static cl_int enqueue_free(cl_command_queue queue, cl_uint count, void *pointers[],
                           void (*function)(cl_command_queue, cl_uint, void *[], void *),
                           void *data, WAITS) {
    if (!count != !pointers) return CL_INVALID_VALUE;
    cl_int status = enqueue_transfer(queue, CL_COMMAND_SVM_FREE, 0, false, PASS_WAITS);
    if (status) return status;
    if (function) function(queue, count, pointers, data);
    for (cl_uint i = 0; !function && i < count; i++) free(pointers[i]);
    return CL_SUCCESS;
}

static cl_int copy(cl_command_queue queue, cl_bool blocking, void *target, const void *source,
                   size_t size, WAITS) {
    if (!target || !source) return CL_INVALID_VALUE;
    memmove(target, source, size);
    return enqueue_transfer(queue, CL_COMMAND_SVM_MEMCPY, size, blocking, PASS_WAITS);
}

static cl_int fill(cl_command_queue queue, void *target, const void *pattern, size_t pattern_size,
                   size_t size, WAITS) {
    if (!target || !pattern || !pattern_size) return CL_INVALID_VALUE;
    memory_fill(target, size, pattern, pattern_size);
    return enqueue_transfer(queue, CL_COMMAND_SVM_MEMFILL, size, false, PASS_WAITS);
}

static cl_int map(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer,
                  size_t size, WAITS) {
    if (!pointer || !size) return CL_INVALID_VALUE;
    return enqueue_map(queue, CL_COMMAND_SVM_MAP, flags, size, blocking, PASS_WAITS);
}

static cl_int unmap(cl_command_queue queue, void *pointer, WAITS) {
    if (!pointer) return CL_INVALID_VALUE;
    return enqueue_transfer(queue, CL_COMMAND_SVM_UNMAP, 0, false, PASS_WAITS);
}

static cl_int migrate(cl_command_queue queue, cl_uint count, const void **pointers,
                      const size_t *sizes, cl_mem_migration_flags flags, WAITS) {
    if (!count || !pointers) return CL_INVALID_VALUE;
    return enqueue_transfer(queue, CL_COMMAND_SVM_MIGRATE_MEM, 0, false, PASS_WAITS);
}

void svm_install(void) {
    dispatch.clSVMAlloc = svm_allocate;
    dispatch.clSVMFree = svm_free;
    dispatch.clEnqueueSVMFree = enqueue_free;
    dispatch.clEnqueueSVMMemcpy = copy;
    dispatch.clEnqueueSVMMemFill = fill;
    dispatch.clEnqueueSVMMap = map;
    dispatch.clEnqueueSVMUnmap = unmap;
    dispatch.clEnqueueSVMMigrateMem = migrate;
}
