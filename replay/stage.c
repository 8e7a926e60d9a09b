#include "replay/stage.h"

#include "analyzer/base/error.h"
#include "analyzer/model/model.h"

enum { GUARD_BYTES = 4096, GUARD_VALUE = 0xa5 };

static const size_t ORIGIN[3];
static char guard[GUARD_BYTES];

static cl_int make_image(const struct stage *stage, const struct memory *memory,
                         struct object *object) {
    cl_context context = stage->device->context;
    cl_image_desc shape = memory->shape;
    cl_int status;
    if (shape.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        shape.buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, memory->bytes, NULL, NULL);
    object->handle =
        clCreateImage(context, CL_MEM_READ_WRITE, &memory->format, &shape, NULL, &status);
    if (!object->handle) return status;
    size_t region[3], pixel_bytes = 0;
    image_region(&shape, region);
    clGetImageInfo(object->handle, CL_IMAGE_ELEMENT_SIZE, sizeof pixel_bytes, &pixel_bytes, NULL);
    return pixel_bytes * region[0] * region[1] * region[2] == memory->bytes ? CL_SUCCESS
                                                                            : CL_INVALID_IMAGE_SIZE;
}

static cl_int make_object(const struct stage *stage, const struct memory *memory,
                          struct object *object) {
    const struct replay_device *device = stage->device;
    if (memory->kind == MEMORY_IMAGE) return make_image(stage, memory, object);
    /* An input gets none, since constant memory has a limit. */
    if (memory->after && memory->after != memory->before &&
        memory->bytes + GUARD_BYTES <= device->max_buffer_bytes)
        object->guard_bytes = GUARD_BYTES;
    size_t bytes = memory->bytes + object->guard_bytes;
    cl_int status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    object->is_svm = memory->kind == MEMORY_SVM && device->has_svm;
    object->handle = object->is_svm
                         ? clSVMAlloc(device->context, CL_MEM_READ_WRITE, bytes, 0)
                         : clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    return object->handle ? CL_SUCCESS : status;
}

static cl_int make_value(const struct stage *stage, const struct argument *argument, void **value) {
    cl_int status = CL_SUCCESS;
    if (argument->kind == ARGUMENT_SAMPLER)
        *value = clCreateSampler(stage->device->context, argument->normalized, argument->addressing,
                                 argument->filter, &status);
    if (argument->kind != ARGUMENT_MEMORY) return status;
    const struct object *object = &stage->objects[argument->memory];
    if (object->is_svm || !argument->offset)
        *value = (char *)object->handle + argument->offset;
    else
        *value = clCreateSubBuffer(object->handle, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                   &(cl_buffer_region){argument->offset, argument->bytes}, &status);
    return status;
}

/* Both sides then restore the same, so that neither finds warmer caches. */
static bool share(struct stage *stage, struct stage *other, guint index) {
    const struct memory *own = capture_memory(stage->capture, index);
    stage->objects[index].is_written = own->after != own->before;
    if (!other || index >= other->capture->memories->len) return false;
    const struct memory *others = capture_memory(other->capture, index);
    size_t regions[2][3];
    image_region(&own->shape, regions[0]);
    image_region(&others->shape, regions[1]);
    if (own->kind != others->kind || own->bytes != others->bytes ||
        own->shape.image_type != others->shape.image_type ||
        memcmp(&own->format, &others->format, sizeof own->format) != 0 ||
        memcmp(regions[0], regions[1], sizeof regions[0]) != 0)
        return false;
    other->objects[index].is_written |=
        own->after != own->before || memcmp(own->before, others->before, own->bytes) != 0;
    stage->objects[index] = other->objects[index];
    return true;
}

bool stage_open(struct stage *stage, const struct replay_device *device,
                const struct capture *capture, struct stage *other, GError **error) {
    memset(guard, GUARD_VALUE, sizeof guard);
    *stage = (struct stage){device, capture, g_new0(struct object, capture->memories->len),
                            g_new0(void *, capture->arguments->len), false};
    for (guint i = 0; i < capture->memories->len; i++)
        if (!share(stage, other, i) &&
            !succeeds(make_object(stage, capture_memory(capture, i), &stage->objects[i]),
                      "making its memory", error))
            return false;
    for (guint i = 0; i < capture->arguments->len; i++)
        if (!succeeds(make_value(stage, capture_argument(capture, i), &stage->values[i]),
                      intern_printf("making argument %u", i), error))
            return false;
    return true;
}

/* Does not block. An image is moved whole. */
static cl_int move(const struct stage *stage, guint index, bool writes, const char *host,
                   size_t from, size_t bytes) {
    const struct memory *memory = capture_memory(stage->capture, index);
    cl_command_queue queue = stage->device->queue;
    void *handle = stage->objects[index].handle, *to = (void *)host;
    size_t region[3];
    image_region(&memory->shape, region);
    if (!bytes) return CL_SUCCESS;
    if (stage->objects[index].is_svm)
        return clEnqueueSVMMemcpy(queue, CL_FALSE, writes ? (char *)handle + from : to,
                                  writes ? host : (char *)handle + from, bytes, 0, NULL, NULL);
    if (memory->kind == MEMORY_IMAGE)
        return writes ? clEnqueueWriteImage(queue, handle, CL_FALSE, ORIGIN, region, 0, 0, host, 0,
                                            NULL, NULL)
                      : clEnqueueReadImage(queue, handle, CL_FALSE, ORIGIN, region, 0, 0, to, 0,
                                           NULL, NULL);
    return writes ? clEnqueueWriteBuffer(queue, handle, CL_FALSE, from, bytes, host, 0, NULL, NULL)
                  : clEnqueueReadBuffer(queue, handle, CL_FALSE, from, bytes, to, 0, NULL, NULL);
}

static cl_int restore(const struct stage *stage, bool all) {
    cl_int status = CL_SUCCESS;
    for (guint i = 0; !status && i < stage->capture->memories->len; i++) {
        const struct memory *memory = capture_memory(stage->capture, i);
        if (all || stage->objects[i].is_written)
            status = move(stage, i, true, memory->before, 0, memory->bytes);
        if (all && !status)
            status = move(stage, i, true, guard, memory->bytes, stage->objects[i].guard_bytes);
    }
    return status;
}

size_t local_bytes_for(const struct capture *capture, const struct argument *argument,
                       struct group local) {
    size_t captured = group_items(capture->local), items = group_items(local);
    return captured && items > captured ? (argument->bytes * items + captured - 1) / captured
                                        : argument->bytes;
}

static cl_int set_argument(const struct stage *stage, cl_kernel kernel, guint index,
                           struct group local) {
    const struct argument *argument = capture_argument(stage->capture, index);
    if (argument->kind == ARGUMENT_VALUE)
        return clSetKernelArg(kernel, index, argument->bytes, argument->value);
    if (argument->kind == ARGUMENT_LOCAL) {
        /* A null buffer is set just as local memory is, but its size must stay a pointer's. */
        cl_int status =
            clSetKernelArg(kernel, index, local_bytes_for(stage->capture, argument, local), NULL);
        return status ? clSetKernelArg(kernel, index, argument->bytes, NULL) : status;
    }
    if (argument->kind == ARGUMENT_MEMORY && stage->objects[argument->memory].is_svm)
        return clSetKernelArgSVMPointer(kernel, index, stage->values[index]);
    return clSetKernelArg(kernel, index, sizeof(void *), &stage->values[index]);
}

bool stage_launch(struct stage *stage, cl_kernel kernel, struct group local, bool restores_all,
                  uint64_t *time_ns, GError **error) {
    const struct capture *capture = stage->capture;
    cl_command_queue queue = stage->device->queue;
    for (guint i = 0; i < capture->arguments->len; i++) {
        cl_int status = set_argument(stage, kernel, i, local);
        if (status) return succeeds(status, intern_printf("setting argument %u", i), error);
    }
    if (!succeeds(restore(stage, restores_all) ?: device_evict(stage->device),
                  "restoring its inputs", error))
        return false;
    if (stage->lacks_stamps) clFinish(queue);
    gint64 enter_us = g_get_monotonic_time();
    cl_event event;
    cl_int status =
        clEnqueueNDRangeKernel(queue, kernel, capture->dimensions, capture->offset, capture->global,
                               local.sizes[0] ? local.sizes : NULL, 0, NULL, &event);
    if (status)
        return succeeds(status,
                        intern_printf("a launch of %s in groups of %s", sizes_text(capture->global),
                                      sizes_text(local.sizes)),
                        error);
    status = clWaitForEvents(1, &event);
    uint64_t host_ns = (uint64_t)(g_get_monotonic_time() - enter_us + 1) * 1000;
    cl_ulong start_ns = 0, end_ns = 0;
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start_ns, &start_ns, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end_ns, &end_ns, NULL);
    clReleaseEvent(event);
    /* Rusticl's stamps are 0, 1, 2 and 3. Equal ones are a launch within one tick. */
    stage->lacks_stamps |= end_ns <= 3 || end_ns < start_ns;
    *time_ns = stage->lacks_stamps ? host_ns : MAX(end_ns - start_ns, 1);
    return succeeds(status, "running it", error);
}

bool stage_read(struct stage *stage, GError **error) {
    cl_int status = CL_SUCCESS;
    for (guint i = 0; !status && i < stage->capture->memories->len; i++) {
        const struct memory *memory = capture_memory(stage->capture, i);
        struct object *object = &stage->objects[i];
        if (!object->found) object->found = g_malloc0(memory->bytes + object->guard_bytes);
        status = move(stage, i, false, object->found, 0, memory->bytes + object->guard_bytes)
                     ?: clFinish(stage->device->queue);
        object->is_written |= memcmp(object->found, memory->before, memory->bytes) != 0;
    }
    return succeeds(status, "reading its outputs", error);
}

bool stage_is_overrun(const struct stage *stage, size_t memory) {
    const struct object *object = &stage->objects[memory];
    return memcmp(object->found + capture_memory(stage->capture, memory)->bytes, guard,
                  object->guard_bytes) != 0;
}
