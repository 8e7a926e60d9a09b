/* Buffers, sub-buffers and pipes, and what all memory objects share. */
#include "tests/sim/sim.h"

cl_mem memory_new(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_mem parent,
                  cl_int *status) {
    if (!is(context, KIND_CONTEXT)) return refuse(status, CL_INVALID_CONTEXT);
    if (!size || size > 1ULL << 34) return refuse(status, CL_INVALID_BUFFER_SIZE);
    if (!host != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return refuse(status, CL_INVALID_HOST_PTR);
    cl_mem memory = object_new(KIND_MEMORY, sizeof *memory, status);
    memory->context = context;
    memory->type = CL_MEM_OBJECT_BUFFER;
    memory->flags = flags;
    memory->size = size;
    memory->parent = parent;
    memory->owns_data = !parent && !(flags & CL_MEM_USE_HOST_PTR);
    memory->data = parent ? parent->data : host;
    if (memory->owns_data) memory->data = allocate(size);
    if (memory->owns_data && host) memcpy(memory->data, host, size);
    context->object.references++;
    if (parent) parent->object.references++;
    return memory;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status) {
    return memory_new(context, flags, size, host, NULL, status);
}

static cl_mem create_buffer_with(cl_context context, const cl_mem_properties *list,
                                 cl_mem_flags flags, size_t size, void *host, cl_int *status) {
    return memory_new(context, flags, size, host, NULL, status);
}

static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *info, cl_int *status) {
    const cl_buffer_region *region = info;
    if (!is(parent, KIND_MEMORY) || parent->parent) return refuse(status, CL_INVALID_MEM_OBJECT);
    if (!region || region->origin + region->size > parent->size)
        return refuse(status, CL_INVALID_VALUE);
    cl_mem view = memory_new(parent->context, flags, region->size, NULL, parent, status);
    if (!view) return NULL;
    view->offset = region->origin;
    view->data += region->origin;
    return view;
}

static cl_mem create_pipe(cl_context context, cl_mem_flags flags, cl_uint packet_size,
                          cl_uint packets, const cl_pipe_properties *list, cl_int *status) {
    cl_mem pipe = memory_new(context, flags, (size_t)packet_size * packets, NULL, NULL, status);
    if (!pipe) return NULL;
    pipe->type = CL_MEM_OBJECT_PIPE;
    pipe->element_size = packet_size;
    return pipe;
}

static cl_int get_pipe_info(cl_mem pipe, cl_pipe_info name, QUERY) {
    if (!is(pipe, KIND_MEMORY) || pipe->type != CL_MEM_OBJECT_PIPE) return CL_INVALID_MEM_OBJECT;
    switch (name) {
    case CL_PIPE_PACKET_SIZE: return ANSWER(cl_uint, pipe->element_size);
    case CL_PIPE_MAX_PACKETS: return ANSWER(cl_uint, pipe->size / pipe->element_size);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int retain(cl_mem memory) {
    return object_retain(memory, KIND_MEMORY, CL_INVALID_MEM_OBJECT);
}

static cl_int release(cl_mem memory) {
    if (!is(memory, KIND_MEMORY)) return CL_INVALID_MEM_OBJECT;
    while (memory && object_release(&memory->object)) {
        cl_mem parent = memory->parent;
        if (memory->owns_data) free(memory->data);
        context_release(memory->context);
        object_free(&memory->object);
        memory = parent;
    }
    return CL_SUCCESS;
}

static cl_int get_info(cl_mem memory, cl_mem_info name, QUERY) {
    if (!is(memory, KIND_MEMORY)) return CL_INVALID_MEM_OBJECT;
    switch (name) {
    case CL_MEM_TYPE: return ANSWER(cl_mem_object_type, memory->type);
    case CL_MEM_FLAGS: return ANSWER(cl_mem_flags, memory->flags);
    case CL_MEM_SIZE: return ANSWER(size_t, memory->size);
    case CL_MEM_OFFSET: return ANSWER(size_t, memory->offset);
    case CL_MEM_HOST_PTR:
        return ANSWER(void *, memory->flags &CL_MEM_USE_HOST_PTR ? memory->data : NULL);
    case CL_MEM_MAP_COUNT: return ANSWER(cl_uint, memory->maps);
    case CL_MEM_REFERENCE_COUNT: return ANSWER(cl_uint, memory->object.references);
    case CL_MEM_CONTEXT: return ANSWER(cl_context, memory->context);
    case CL_MEM_ASSOCIATED_MEMOBJECT: return ANSWER(cl_mem, memory->parent);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int set_destructor(cl_mem memory, void (*function)(cl_mem, void *), void *data) {
    if (!is(memory, KIND_MEMORY)) return CL_INVALID_MEM_OBJECT;
    if (!function) return CL_INVALID_VALUE;
    object_add_destructor(&memory->object, (void (*)(void))function, data);
    return CL_SUCCESS;
}

void memory_fill(void *target, size_t size, const void *pattern, size_t pattern_size) {
    for (size_t at = 0; at + pattern_size <= size; at += pattern_size)
        memcpy((char *)target + at, pattern, pattern_size);
}

void memory_install(void) {
    dispatch.clCreateBuffer = create_buffer;
    dispatch.clCreateBufferWithProperties = create_buffer_with;
    dispatch.clCreateSubBuffer = create_sub_buffer;
    dispatch.clCreatePipe = create_pipe;
    dispatch.clGetPipeInfo = get_pipe_info;
    dispatch.clRetainMemObject = retain;
    dispatch.clReleaseMemObject = release;
    dispatch.clGetMemObjectInfo = get_info;
    dispatch.clSetMemObjectDestructorCallback = set_destructor;
}
