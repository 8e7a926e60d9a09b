#include "preload/opencl/transfers.h"

#include "preload/opencl/buffers.h"

uint64_t rect_bytes(const size_t *region) {
    return (uint64_t)region[0] * region[1] * region[2];
}

/* Images that are shared with OpenGL are not among the known ones. */
uint64_t image_bytes(const struct opencl_call *c, cl_mem image, const size_t *region) {
    size_t bytes = buffers_find(image).pixel_bytes;
    if (!bytes) bytes = QUERY_VALUE(size_t, c->next, clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
    return rect_bytes(region) * bytes;
}

void transfer(struct opencl_call *c, cl_mem buffer, cl_mem source, uint64_t bytes) {
    c->call.site.buffer = buffers_find(buffer).id;
    c->call.site.source_buffer = buffers_find(source).id;
    c->command.record.bytes = bytes;
}

void svm_transfer(struct opencl_call *c, const void *address, const void *source, uint64_t bytes) {
    c->call.site.buffer = buffers_find_address(address).id;
    c->call.site.source_buffer = buffers_find_address(source).id;
    c->command.record.bytes = bytes;
}

void mapped(struct opencl_call *c, cl_mem buffer, const void *address, uint64_t bytes) {
    transfer(c, buffer, NULL, bytes);
    buffers_add_map(buffer, address, bytes);
}

void svm_mapped(struct opencl_call *c, const void *address, uint64_t bytes) {
    svm_transfer(c, address, NULL, bytes);
    buffers_add_map(NULL, address, bytes);
}

void migrated(struct opencl_call *c, cl_uint count, const cl_mem *objects) {
    uint64_t bytes = 0;
    for (cl_uint i = 0; i < count; i++)
        bytes += QUERY_VALUE(size_t, c->next, clGetMemObjectInfo, objects[i], CL_MEM_SIZE);
    if (count) transfer(c, objects[0], NULL, bytes);
}

/* No size, or 0, means the whole allocation (OpenCL API 5.6.1). */
void svm_migrated(struct opencl_call *c, cl_uint count, const void **addresses,
                  const size_t *sizes) {
    uint64_t bytes = 0;
    for (cl_uint i = 0; i < count; i++)
        bytes += sizes && sizes[i] ? sizes[i] : buffers_find_address(addresses[i]).bytes;
    if (count) svm_transfer(c, addresses[0], NULL, bytes);
}
