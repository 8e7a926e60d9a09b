#include "preload/opencl/transfers.h"

#include "preload/opencl/buffers.h"
#include "preload/opencl/watch.h"

void touches(struct opencl_call *c, cl_mem buffer, cl_mem source) {
    struct buffer_info info = buffers_find(buffer);
    c->call.site.buffer = info.id;
    c->call.site.source_buffer = buffers_find(source).id;
    c->pixel_bytes = info.pixel_bytes;
    if (c->call.site.blocking && !info.handle) watch_begin(buffer);
}

/* An address outside all allocations is the host's. A copy between the host's memory and other
 * memory is a write or a read of the latter. */
void svm_touches(struct opencl_call *c, const void *address, const void *source) {
    struct site_record *site = &c->call.site;
    struct buffer_info to = buffers_find_address(address), from = buffers_find_address(source);
    if (source && to.on_device != from.on_device) {
        site->op = to.on_device ? OP_WRITE : OP_READ;
        site->buffer = to.on_device ? to.id : from.id;
    } else {
        site->buffer = to.id;
        site->source_buffer = from.id;
    }
}

uint64_t rect_bytes(const size_t *region) {
    return (uint64_t)region[0] * region[1] * region[2];
}

/* Images that are shared with OpenGL are not among the known ones. */
uint64_t image_bytes(const struct opencl_call *c, cl_mem image, const size_t *region) {
    size_t bytes = c->pixel_bytes ? c->pixel_bytes : buffers_find(image).pixel_bytes;
    if (!bytes && !(c->call.site.blocking && watch_saw_release(image)))
        bytes = QUERY_VALUE(size_t, c->next, clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
    return rect_bytes(region) * bytes;
}

/* A map fetches what it does not discard, and its unmap sends back what may have been written. */
void mapped(struct opencl_call *c, cl_mem buffer, const void *address, cl_map_flags flags,
            uint64_t bytes) {
    moves(c, flags & CL_MAP_WRITE_INVALIDATE_REGION ? 0 : bytes);
    buffers_add_map(buffer, address, flags == CL_MAP_READ ? 0 : bytes);
}

static bool keeps_content(cl_mem_migration_flags flags) {
    return !(flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
}

void migrated(struct opencl_call *c, cl_uint count, const cl_mem *objects,
              cl_mem_migration_flags flags) {
    uint64_t bytes = 0;
    for (cl_uint i = 0; keeps_content(flags) && i < count; i++)
        bytes += QUERY_VALUE(size_t, c->next, clGetMemObjectInfo, objects[i], CL_MEM_SIZE);
    if (count) touches(c, objects[0], NULL);
    moves(c, bytes);
}

/* No size, or 0, means the whole allocation (OpenCL API 5.6.1). */
void svm_migrated(struct opencl_call *c, cl_uint count, const void **addresses, const size_t *sizes,
                  cl_mem_migration_flags flags) {
    uint64_t bytes = 0;
    for (cl_uint i = 0; keeps_content(flags) && i < count; i++)
        bytes += sizes && sizes[i] ? sizes[i] : buffers_find_address(addresses[i]).bytes;
    if (count) svm_touches(c, addresses[0], NULL);
    moves(c, bytes);
}
