#include "preload/capture/reads.h"

#include "format/capture.h"

/* The parameters that end each enqueue. */
struct order {
    cl_uint count;
    const cl_event *events;
    cl_event made;
};

#define ORDER order->count, order->events, &order->made

static const size_t ORIGIN[3];

/* Makes the next command wait for the one that has just been enqueued. */
static cl_int follow(struct capture *capture, struct order *order, cl_int status) {
    if (status != CL_SUCCESS) return status;
    capture->last_read = capture->reads[capture->read_count++] = order->made;
    *order = (struct order){1, .events = &capture->last_read};
    return CL_SUCCESS;
}

static cl_int read_allocation(struct capture *capture, const struct memory *memory, char *to,
                              struct order *order) {
    const struct dispatch *next = capture->next;
    cl_platform_id platform =
        QUERY_VALUE(cl_platform_id, next, clGetDeviceInfo, capture->device, CL_DEVICE_PLATFORM);
    __typeof__(&clEnqueueSVMMemcpy) copy =
        strcmp(memory->copier, "clEnqueueSVMMemcpy") == 0
            ? (void *)NEXT(next, clEnqueueSVMMemcpy)
            : NEXT(next, clGetExtensionFunctionAddressForPlatform)(platform, memory->copier);
    if (!copy) return CL_INVALID_OPERATION;
    return copy(capture->queue, CL_FALSE, to, memory->root, memory->bytes, ORDER);
}

/* An object that the host may not read goes through a buffer that it may. */
static cl_int read_object(struct capture *capture, const struct memory *memory, char *to,
                          struct order *order) {
    const struct dispatch *next = capture->next;
    cl_command_queue queue = capture->queue;
    cl_mem object = (cl_mem)memory->root;
    bool is_image = memory->kind == MEMORY_IMAGE;
    size_t region[3];
    image_region(&memory->shape, region);
    if (!(QUERY_VALUE(cl_mem_flags, next, clGetMemObjectInfo, object, CL_MEM_FLAGS) &
          (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)))
        return is_image ? NEXT(next, clEnqueueReadImage)(queue, object, CL_FALSE, ORIGIN, region, 0,
                                                         0, to, ORDER)
                        : NEXT(next, clEnqueueReadBuffer)(queue, object, CL_FALSE, memory->from,
                                                          memory->bytes, to, ORDER);
    cl_int status;
    cl_mem copy = NEXT(next, clCreateBuffer)(capture->context, CL_MEM_READ_WRITE, memory->bytes,
                                             NULL, &status);
    if (!copy) return status;
    status = is_image ? NEXT(next, clEnqueueCopyImageToBuffer)(queue, object, copy, ORIGIN, region,
                                                               0, ORDER)
                      : NEXT(next, clEnqueueCopyBuffer)(queue, object, copy, memory->from, 0,
                                                        memory->bytes, ORDER);
    if (follow(capture, order, status) == CL_SUCCESS)
        status =
            NEXT(next, clEnqueueReadBuffer)(queue, copy, CL_FALSE, 0, memory->bytes, to, ORDER);
    NEXT(next, clReleaseMemObject)(copy);
    return status;
}

void reads_enqueue(struct capture *capture, bool after_launch, cl_uint count,
                   const cl_event *events) {
    struct order order = {count, .events = events};
    /* Before and after, each perhaps through a copy. */
    if (!capture->reads &&
        !(capture->reads = calloc(4 * (size_t)capture->memory_count + 1, sizeof(cl_event))))
        refuse(capture, "out of memory");
    for (cl_uint i = 0; !*capture->refusal && i < capture->memory_count; i++) {
        struct memory *memory = &capture->memories[i];
        char *to = *(after_launch ? &memory->after : &memory->before) = calloc(1, memory->bytes);
        cl_int status = !to                          ? CL_OUT_OF_HOST_MEMORY
                        : memory->kind == MEMORY_SVM ? read_allocation(capture, memory, to, &order)
                                                     : read_object(capture, memory, to, &order);
        if (follow(capture, &order, status) != CL_SUCCESS)
            refuse(capture, "reading its memory gives OpenCL error %d", status);
    }
    NEXT(capture->next, clFlush)(capture->queue);
}
