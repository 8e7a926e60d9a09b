/* The functions that make and release memory objects. */
#include "preload/opencl/api.h"
#include "preload/opencl/buffers.h"

static void made(struct call *call, struct new_buffer buffer, cl_int status) {
    if (buffer.handle) {
        buffer.function = call->site.function;
        buffer.stack = call->site.stack;
        call->site.buffer = buffers_add(&buffer);
    }
    recorded_end(call, 0, buffer.handle ? CL_SUCCESS : status, buffer.handle ? buffer.bytes : 0);
}

/* Only the driver knows how large an image or a pipe is. */
static struct new_buffer ask_about(const struct opencl_route *route, cl_mem memory,
                                   enum buffer_kind kind) {
    struct new_buffer buffer = {.handle = memory, .kind = kind};
    if (!memory) return buffer;
    buffer.bytes = QUERY_VALUE(size_t, route, clGetMemObjectInfo, memory, CL_MEM_SIZE);
    if (kind == BUFFER_IMAGE)
        buffer.pixel_bytes =
            (uint32_t)QUERY_VALUE(size_t, route, clGetImageInfo, memory, CL_IMAGE_ELEMENT_SIZE);
    return buffer;
}

static struct new_buffer image(const struct entry *entry, cl_mem memory,
                               const cl_image_desc *description) {
    struct new_buffer buffer = ask_about(entry->route, memory, BUFFER_IMAGE);
    if (memory && description && description->buffer) {
        buffer.kind = BUFFER_VIEW;
        buffer.parent = description->buffer;
    }
    return buffer;
}

static struct new_buffer view(cl_mem memory, cl_mem parent, const cl_buffer_region *region) {
    return (struct new_buffer){.handle = memory,
                               .parent = parent,
                               .kind = BUFFER_VIEW,
                               .bytes = memory ? region->size : 0};
}

static struct new_buffer sized(const void *handle, enum buffer_kind kind, size_t size) {
    return (struct new_buffer){.handle = handle, .kind = kind, .bytes = size};
}

/* `description` gives the struct new_buffer of the result, `object`, which can be NULL. */
#define ALLOCATOR(type, name, description, ...)                                                    \
    CREATOR(type, name, OP_ALLOCATE, made(&call, description, *status), __VA_ARGS__)

/* clang-format off */
#define CONTEXT (cl_context, context)
#define FLAGS (cl_mem_flags, flags)
#define PROPERTIES (const cl_ulong *, properties)
#define FORMAT (const cl_image_format *, format)
#define HOST (void *, host)

ALLOCATOR(cl_mem, clCreateBuffer, sized(object, BUFFER_PLAIN, size), CONTEXT, FLAGS, (size_t, size),
          HOST)
ALLOCATOR(cl_mem, clCreateBufferWithProperties, sized(object, BUFFER_PLAIN, size), CONTEXT,
          PROPERTIES, FLAGS, (size_t, size), HOST)
ALLOCATOR(cl_mem, clCreateSubBuffer, view(object, parent, region), (cl_mem, parent), FLAGS,
          (cl_buffer_create_type, type), (const void *, region))
ALLOCATOR(cl_mem, clCreateImage, image(entry, object, shape), CONTEXT, FLAGS, FORMAT,
          (const cl_image_desc *, shape), HOST)
ALLOCATOR(cl_mem, clCreateImageWithProperties, image(entry, object, shape), CONTEXT, PROPERTIES,
          FLAGS, FORMAT, (const cl_image_desc *, shape), HOST)
ALLOCATOR(cl_mem, clCreateImage2D, image(entry, object, NULL), CONTEXT, FLAGS, FORMAT,
          (size_t, width), (size_t, height), (size_t, row_pitch), HOST)
ALLOCATOR(cl_mem, clCreateImage3D, image(entry, object, NULL), CONTEXT, FLAGS, FORMAT,
          (size_t, width), (size_t, height), (size_t, depth), (size_t, row_pitch),
          (size_t, slice_pitch), HOST)
ALLOCATOR(cl_mem, clCreatePipe, ask_about(entry->route, object, BUFFER_PIPE), CONTEXT, FLAGS,
          (cl_uint, packet_size), (cl_uint, packets), (const cl_pipe_properties *, properties))
ALLOCATOR(void *, clHostMemAllocINTEL, sized(object, BUFFER_USM, size), CONTEXT, PROPERTIES,
          (size_t, size), (cl_uint, alignment))
ALLOCATOR(void *, clDeviceMemAllocINTEL, sized(object, BUFFER_USM, size), CONTEXT,
          (cl_device_id, device), PROPERTIES, (size_t, size), (cl_uint, alignment))
ALLOCATOR(void *, clSharedMemAllocINTEL, sized(object, BUFFER_USM, size), CONTEXT,
          (cl_device_id, device), PROPERTIES, (size_t, size), (cl_uint, alignment))
/* clang-format on */

void *traced_clSVMAlloc(const struct entry *entry, cl_context context, cl_svm_mem_flags flags,
                        size_t size, cl_uint alignment) {
    struct call call;
    if (!recorded_begin(&call, entry, FUNCTION_clSVMAlloc, OP_ALLOCATE))
        return NEXT(entry->route, clSVMAlloc)(context, flags, size, alignment);
    void *address = FORWARD(&call, NEXT(entry->route, clSVMAlloc)(context, flags, size, alignment));
    /* It gives no reason for a failure. */
    made(&call, sized(address, BUFFER_SVM, size), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    return address;
}

cl_int traced_clRetainMemObject(const struct entry *entry, cl_mem memory) {
    struct call call;
    if (!call_begin(&call)) return NEXT(entry->route, clRetainMemObject)(memory);
    cl_int status = FORWARD(&call, NEXT(entry->route, clRetainMemObject)(memory));
    if (status == CL_SUCCESS) buffers_retain(memory);
    counted_end(&call, FUNCTION_clRetainMemObject, status);
    return status;
}

static cl_int call_release(const struct entry *entry, enum function function, cl_context context,
                           void *handle) {
    if (function == FUNCTION_clReleaseMemObject)
        return NEXT(entry->route, clReleaseMemObject)(handle);
    if (function != FUNCTION_clSVMFree)
        return ((clMemFreeINTEL_type *)entry->route->functions[function])(context, handle);
    NEXT(entry->route, clSVMFree)(context, handle);
    return CL_SUCCESS;
}

static cl_int release(const struct entry *entry, enum function function, cl_context context,
                      void *handle) {
    struct call call;
    if (!recorded_begin(&call, entry, function, OP_FREE))
        return call_release(entry, function, context, handle);
    struct buffer_facts facts = buffers_release(handle);
    cl_int status = FORWARD(&call, call_release(entry, function, context, handle));
    call.site.buffer = facts.id;
    recorded_end(&call, 0, status, facts.bytes);
    return status;
}

cl_int traced_clReleaseMemObject(const struct entry *entry, cl_mem memory) {
    return release(entry, FUNCTION_clReleaseMemObject, NULL, memory);
}

void traced_clSVMFree(const struct entry *entry, cl_context context, void *address) {
    release(entry, FUNCTION_clSVMFree, context, address);
}

cl_int traced_clMemFreeINTEL(const struct entry *entry, cl_context context, void *address) {
    return release(entry, FUNCTION_clMemFreeINTEL, context, address);
}

cl_int traced_clMemBlockingFreeINTEL(const struct entry *entry, cl_context context, void *address) {
    return release(entry, FUNCTION_clMemBlockingFreeINTEL, context, address);
}
