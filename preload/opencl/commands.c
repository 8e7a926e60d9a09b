/* The commands other than kernel launches, and what each moves. */
#include "preload/definitions.h"
#include "preload/opencl/buffers.h"
#include "preload/opencl/enqueue.h"

static uint64_t volume(const size_t *region) {
    return (uint64_t)region[0] * region[1] * region[2];
}

/* Images that are shared with OpenGL are not among the known ones. */
static uint64_t pixels(const struct enqueue *e, cl_mem image, const size_t *region) {
    size_t bytes = buffers_find(image).pixel_bytes;
    if (!bytes) bytes = QUERY_VALUE(size_t, e->route, clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
    return volume(region) * bytes;
}

static void moves(struct enqueue *e, cl_mem buffer, cl_mem source, uint64_t bytes) {
    e->call.site.buffer = buffers_find(buffer).id;
    e->call.site.source_buffer = buffers_find(source).id;
    e->bytes = bytes;
}

static void moves_at(struct enqueue *e, const void *address, const void *source, uint64_t bytes) {
    e->call.site.buffer = buffers_find_address(address).id;
    e->call.site.source_buffer = buffers_find_address(source).id;
    e->bytes = bytes;
}

static void maps(struct enqueue *e, cl_mem buffer, const void *address, uint64_t bytes) {
    moves(e, buffer, NULL, bytes);
    buffers_add_map(buffer, address, bytes);
}

static void maps_at(struct enqueue *e, const void *address, uint64_t bytes) {
    moves_at(e, address, NULL, bytes);
    buffers_add_map(NULL, address, bytes);
}

/* A migration is charged to its first object. */
static void migrates(struct enqueue *e, cl_uint count, const cl_mem *objects) {
    if (count) e->call.site.buffer = buffers_find(objects[0]).id;
    for (cl_uint i = 0; i < count; i++)
        e->bytes += QUERY_VALUE(size_t, e->route, clGetMemObjectInfo, objects[i], CL_MEM_SIZE);
}

/* No size, or 0, means the whole allocation (OpenCL API 5.6.1). */
static void migrates_at(struct enqueue *e, cl_uint count, const void **addresses,
                        const size_t *sizes) {
    if (count) e->call.site.buffer = buffers_find_address(addresses[0]).id;
    for (cl_uint i = 0; i < count; i++)
        e->bytes += sizes && sizes[i] ? sizes[i] : buffers_find_address(addresses[i]).bytes;
}

static void frees(cl_uint count, void **addresses) {
    for (cl_uint i = 0; i < count; i++) buffers_release(addresses[i]);
}

static void runs_unnamed(struct enqueue *e, const char *name) {
    e->call.site.kernel =
        define(&(struct record){.kind = RECORD_KERNEL, .kernel.name = string_of(name)});
}

#define COMMAND(name, op, blocking, description, ...)                                              \
    cl_int traced_##name(const struct entry *entry,                                                \
                         cl_command_queue queue EACH(PAIR_PARAMETER, __VA_ARGS__),                 \
                         cl_uint wait_count, const cl_event *waits, cl_event *event) {             \
        struct enqueue enqueue, *e = &enqueue;                                                     \
        bool traced = enqueue_begin(e, entry, FUNCTION_##name, op, queue);                         \
        if (traced) event = enqueue_forward(e, event, blocking);                                   \
        cl_int status = NEXT(entry->route, name)(queue EACH(PAIR_NAME, __VA_ARGS__), wait_count,   \
                                                 waits, event);                                    \
        if (!traced) return status;                                                                \
        if (enqueue_returned(e, status)) (description);                                            \
        enqueue_end(e, status);                                                                    \
        return status;                                                                             \
    }
ALL_FUNCTIONS(SKIP_ROW, SKIP_ROW, COMMAND)

/* As COMMAND, but these return an address. */
#define MAP(name, bytes, ...)                                                                      \
    void *traced_##name(const struct entry *entry, cl_command_queue queue, cl_mem object,          \
                        cl_bool blocking, cl_map_flags flags EACH(PAIR_PARAMETER, __VA_ARGS__),    \
                        cl_uint wait_count, const cl_event *waits, cl_event *event,                \
                        cl_int *given) {                                                           \
        struct enqueue e;                                                                          \
        cl_int *status = STATUS_SLOT(given);                                                       \
        bool traced = enqueue_begin(&e, entry, FUNCTION_##name, OP_MAP, queue);                    \
        if (traced) event = enqueue_forward(&e, event, blocking);                                  \
        void *address =                                                                            \
            NEXT(entry->route, name)(queue, object, blocking, flags EACH(PAIR_NAME, __VA_ARGS__),  \
                                     wait_count, waits, event, status);                            \
        if (!traced) return address;                                                               \
        if (enqueue_returned(&e, *status)) maps(&e, object, address, bytes);                       \
        enqueue_end(&e, *status);                                                                  \
        return address;                                                                            \
    }
MAP(clEnqueueMapBuffer, size, (size_t, offset), (size_t, size))
MAP(clEnqueueMapImage, pixels(&e, object, region), SIZES(origin), SIZES(region),
    (size_t *, row_pitch), (size_t *, slice_pitch))

cl_int traced_clEnqueueMarker(const struct entry *entry, cl_command_queue queue, cl_event *event) {
    struct enqueue e;
    if (!enqueue_begin(&e, entry, FUNCTION_clEnqueueMarker, OP_MARKER, queue))
        return NEXT(entry->route, clEnqueueMarker)(queue, event);
    if (!event) e.state = COMMAND_UNTIMED; /* it must fail, as it would have (OpenCL API 5.12) */
    event = enqueue_forward(&e, event, false);
    cl_int status = NEXT(entry->route, clEnqueueMarker)(queue, event);
    enqueue_returned(&e, status);
    enqueue_end(&e, status);
    return status;
}

/* A command buffer runs on the queue that it was made for, unless its enqueue names another. */
void *traced_clCreateCommandBufferKHR(const struct entry *entry, cl_uint count,
                                      const cl_command_queue *queues, const cl_ulong *properties,
                                      cl_int *status) {
    struct call call;
    bool traced = call_begin(&call);
    void *buffer =
        FORWARD_IF(traced, &call,
                   NEXT(entry->route, clCreateCommandBufferKHR)(count, queues, properties, status));
    if (!traced) return buffer;
    if (buffer && count) {
        lock_take(&tracer.tables);
        handles_set(HANDLE_COMMAND_BUFFER, buffer, queues[0]);
        lock_drop(&tracer.tables);
    }
    counted_end(&call, FUNCTION_clCreateCommandBufferKHR, !buffer);
    return buffer;
}

cl_int traced_clEnqueueCommandBufferKHR(const struct entry *entry, cl_uint count,
                                        cl_command_queue *queues, void *buffer, cl_uint wait_count,
                                        const cl_event *waits, cl_event *event) {
    struct enqueue e;
    cl_command_queue queue =
        count && queues ? queues[0] : handles_find(HANDLE_COMMAND_BUFFER, buffer);
    bool traced = enqueue_begin(&e, entry, FUNCTION_clEnqueueCommandBufferKHR, OP_KERNEL, queue);
    if (traced) event = enqueue_forward(&e, event, false);
    cl_int status = NEXT(entry->route, clEnqueueCommandBufferKHR)(count, queues, buffer, wait_count,
                                                                  waits, event);
    if (!traced) return status;
    if (enqueue_returned(&e, status)) runs_unnamed(&e, "(command buffer)");
    enqueue_end(&e, status);
    return status;
}
