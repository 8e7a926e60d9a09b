/* Commands on buffers. Plain ranges move their data, at the enqueue; rectangles only take time. */
#include "tests/sim/sim.h"

static cl_int check_range(cl_mem buffer, size_t offset, size_t size) {
    if (!is(buffer, KIND_MEMORY)) return CL_INVALID_MEM_OBJECT;
    return size && size <= buffer->size && offset <= buffer->size - size ? CL_SUCCESS
                                                                         : CL_INVALID_VALUE;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *host, WAITS) {
    cl_int status = host ? check_range(buffer, offset, size) : CL_INVALID_VALUE;
    if (status) return status;
    memmove(host, buffer->data + offset, size);
    return enqueue_transfer(queue, CL_COMMAND_READ_BUFFER, size, blocking, PASS_WAITS);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *host, WAITS) {
    cl_int status = host ? check_range(buffer, offset, size) : CL_INVALID_VALUE;
    if (status) return status;
    memmove(buffer->data + offset, host, size);
    return enqueue_transfer(queue, CL_COMMAND_WRITE_BUFFER, size, blocking, PASS_WAITS);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem source, cl_mem target,
                          size_t source_offset, size_t target_offset, size_t size, WAITS) {
    cl_int status = check_range(source, source_offset, size);
    if (!status) status = check_range(target, target_offset, size);
    if (status) return status;
    memmove(target->data + target_offset, source->data + source_offset, size);
    return enqueue_transfer(queue, CL_COMMAND_COPY_BUFFER, size, false, PASS_WAITS);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                          size_t pattern_size, size_t offset, size_t size, WAITS) {
    cl_int status = pattern && pattern_size ? check_range(buffer, offset, size) : CL_INVALID_VALUE;
    if (status) return status;
    memory_fill(buffer->data + offset, size, pattern, pattern_size);
    return enqueue_transfer(queue, CL_COMMAND_FILL_BUFFER, size, false, PASS_WAITS);
}

static cl_int rectangle(cl_command_queue queue, cl_command_type type, cl_mem buffer,
                        const size_t *region, bool blocking, WAITS) {
    size_t size = region ? region[0] * region[1] * region[2] : 0;
    cl_int status = check_range(buffer, 0, size);
    return status ? status : enqueue_transfer(queue, type, size, blocking, PASS_WAITS);
}

#define RECTANGLE                                                                                  \
    const size_t *origin, const size_t *other_origin, const size_t *region, size_t row_pitch,      \
        size_t slice_pitch, size_t other_row_pitch, size_t other_slice_pitch

static cl_int read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking, RECTANGLE,
                             void *host, WAITS) {
    return rectangle(queue, CL_COMMAND_READ_BUFFER_RECT, buffer, region, blocking, PASS_WAITS);
}

static cl_int write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking, RECTANGLE,
                              const void *host, WAITS) {
    return rectangle(queue, CL_COMMAND_WRITE_BUFFER_RECT, buffer, region, blocking, PASS_WAITS);
}

static cl_int copy_rectangle(cl_command_queue queue, cl_mem source, cl_mem target, RECTANGLE,
                             WAITS) {
    if (!is(source, KIND_MEMORY)) return CL_INVALID_MEM_OBJECT;
    return rectangle(queue, CL_COMMAND_COPY_BUFFER_RECT, target, region, false, PASS_WAITS);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t size, WAITS, cl_int *status) {
    cl_int error = check_range(buffer, offset, size);
    if (!error)
        error = enqueue_map(queue, CL_COMMAND_MAP_BUFFER, flags, size, blocking, PASS_WAITS);
    if (status) *status = error;
    if (error) return NULL;
    buffer->maps++;
    return buffer->data + offset;
}

static cl_int unmap(cl_command_queue queue, cl_mem memory, void *mapped, WAITS) {
    if (!is(memory, KIND_MEMORY)) return CL_INVALID_MEM_OBJECT;
    if (!memory->maps || (uintptr_t)mapped - (uintptr_t)memory->data >= memory->size)
        return CL_INVALID_VALUE;
    memory->maps--;
    return enqueue_transfer(queue, CL_COMMAND_UNMAP_MEM_OBJECT, 0, false, PASS_WAITS);
}

static cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                      cl_mem_migration_flags flags, WAITS) {
    if (!count || !objects) return CL_INVALID_VALUE;
    size_t size = 0;
    for (cl_uint i = 0; i < count; i++) {
        if (!is(objects[i], KIND_MEMORY)) return CL_INVALID_MEM_OBJECT;
        size += flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED ? 0 : objects[i]->size;
    }
    return enqueue_transfer(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, size, false, PASS_WAITS);
}

/* There is no OpenGL here, so any memory object passes for a shared one. */
static cl_int acquire_shared(cl_command_queue queue, cl_uint count, const cl_mem *objects, WAITS) {
    return enqueue_transfer(queue, CL_COMMAND_ACQUIRE_GL_OBJECTS, 0, false, PASS_WAITS);
}

static cl_int release_shared(cl_command_queue queue, cl_uint count, const cl_mem *objects, WAITS) {
    return enqueue_transfer(queue, CL_COMMAND_RELEASE_GL_OBJECTS, 0, false, PASS_WAITS);
}

void transfer_install(void) {
    dispatch.clEnqueueReadBuffer = read_buffer;
    dispatch.clEnqueueWriteBuffer = write_buffer;
    dispatch.clEnqueueCopyBuffer = copy_buffer;
    dispatch.clEnqueueFillBuffer = fill_buffer;
    dispatch.clEnqueueReadBufferRect = read_rectangle;
    dispatch.clEnqueueWriteBufferRect = write_rectangle;
    dispatch.clEnqueueCopyBufferRect = copy_rectangle;
    dispatch.clEnqueueMapBuffer = map_buffer;
    dispatch.clEnqueueUnmapMemObject = unmap;
    dispatch.clEnqueueMigrateMemObjects = migrate;
    dispatch.clEnqueueAcquireGLObjects = dispatch.clEnqueueAcquireEGLObjectsKHR = acquire_shared;
    dispatch.clEnqueueReleaseGLObjects = dispatch.clEnqueueReleaseEGLObjectsKHR = release_shared;
}
