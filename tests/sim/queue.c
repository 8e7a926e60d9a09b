/* Command queues, and the commands that only order others. */
#include "tests/sim/sim.h"

struct shard shards[SHARDS];
atomic_bool queues_lock;
cl_command_queue all_queues;

static const cl_command_queue_properties HOST_FLAGS =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

static cl_command_queue create(cl_context context, cl_device_id device,
                               cl_command_queue_properties flags, cl_int *status) {
    static unsigned made;
    if (!is(context, KIND_CONTEXT)) return refuse(status, CL_INVALID_CONTEXT);
    if (!is(device, KIND_DEVICE)) return refuse(status, CL_INVALID_DEVICE);
    if (flags & ~(HOST_FLAGS | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT))
        return refuse(status, CL_INVALID_VALUE);
    cl_command_queue queue = object_new(KIND_QUEUE, sizeof *queue, status);
    context->object.references++;
    queue->context = context;
    queue->device = device;
    queue->properties = flags;
    queue->holders = 1;
    queue->end_ns = clock_device_ns();
    COUNT(queues);
    if (flags & CL_QUEUE_PROFILING_ENABLE) COUNT(profiling_queues);
    lock(&queues_lock);
    queue->shard = &shards[made++ % SHARDS];
    queue->next_queue = all_queues;
    if (all_queues) all_queues->previous_queue = queue;
    all_queues = queue;
    unlock(&queues_lock);
    return queue;
}

cl_command_queue queue_create(cl_context context, cl_device_id device,
                              const cl_queue_properties *list, cl_int *status) {
    cl_command_queue_properties flags = 0;
    size_t length = 0;
    for (; list && list[length]; length += 2) {
        cl_queue_properties name = list[length];
        bool known = name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE ||
                     name == CL_QUEUE_PRIORITY_KHR || name == CL_QUEUE_THROTTLE_KHR;
        for (size_t i = 0; i < length; i += 2) known &= list[i] != name;
        if (!known) return refuse(status, CL_INVALID_VALUE);
        if (name == CL_QUEUE_PROPERTIES) flags = list[length + 1];
    }
    cl_command_queue queue = create(context, device, flags, status);
    if (!queue || !list) return queue;
    queue->list_length = length + 1;
    memcpy(queue->list, list, queue->list_length * sizeof *list);
    return queue;
}

void queue_destroy(cl_command_queue queue) {
    lock(&queues_lock);
    *(queue->previous_queue ? &queue->previous_queue->next_queue : &all_queues) = queue->next_queue;
    if (queue->next_queue) queue->next_queue->previous_queue = queue->previous_queue;
    unlock(&queues_lock);
    cl_context context = queue->context;
    object_free(&queue->object);
    context_release(context);
}

static cl_int retain(cl_command_queue queue) {
    if (!is(queue, KIND_QUEUE)) return CL_INVALID_COMMAND_QUEUE;
    lock(&queue->shard->lock);
    queue->holders += !queue->object.references++;
    unlock(&queue->shard->lock);
    return CL_SUCCESS;
}

static cl_int release(cl_command_queue queue) {
    if (!is(queue, KIND_QUEUE)) return CL_INVALID_COMMAND_QUEUE;
    if (!queue->object.references) {
        COUNT(bad_handles);
        return CL_INVALID_COMMAND_QUEUE;
    }
    schedule_flush(queue);
    lock(&queue->shard->lock);
    bool was_last = !--queue->object.references && !--queue->holders;
    unlock(&queue->shard->lock);
    if (was_last) queue_destroy(queue);
    return CL_SUCCESS;
}

static cl_int get_info(cl_command_queue queue, cl_command_queue_info name, QUERY) {
    if (!is(queue, KIND_QUEUE)) return CL_INVALID_COMMAND_QUEUE;
    switch (name) {
    case CL_QUEUE_CONTEXT: return ANSWER(cl_context, queue->context);
    case CL_QUEUE_DEVICE: return ANSWER(cl_device_id, queue->device);
    case CL_QUEUE_REFERENCE_COUNT: return ANSWER(cl_uint, queue->object.references);
    case CL_QUEUE_PROPERTIES: return ANSWER(cl_command_queue_properties, queue->properties);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return ANSWER_BYTES(queue->list, queue->list_length * sizeof *queue->list);
    case CL_QUEUE_DEVICE_DEFAULT: return ANSWER(cl_command_queue, NULL);
    case CL_QUEUE_SIZE: return CL_INVALID_COMMAND_QUEUE;
    default: return CL_INVALID_VALUE;
    }
}

static cl_int set_property(cl_command_queue queue, cl_command_queue_properties flags,
                           cl_bool enable, cl_command_queue_properties *old) {
    if (!is(queue, KIND_QUEUE)) return CL_INVALID_COMMAND_QUEUE;
    if (flags & ~HOST_FLAGS) return CL_INVALID_VALUE;
    if (old) *old = queue->properties;
    queue->properties = enable ? queue->properties | flags : queue->properties & ~flags;
    return CL_SUCCESS;
}

static cl_int set_default(cl_context context, cl_device_id device, cl_command_queue queue) {
    bool on_device = is(queue, KIND_QUEUE) && queue->properties & CL_QUEUE_ON_DEVICE;
    return on_device ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
}

static cl_int flush(cl_command_queue queue) {
    if (!is(queue, KIND_QUEUE)) return CL_INVALID_COMMAND_QUEUE;
    COUNT(flushes);
    schedule_flush(queue);
    return CL_SUCCESS;
}

/* The lock that SIM_RELEASE_BLOCKS imitates is recursive. */
static atomic_uint all_finishers;
static __thread bool is_finishing;

void queue_await_finishers(cl_command_queue queue) {
    if (!queue || is_finishing) return;
    while (settings.release_blocks == BLOCKS_ON_ANY ? all_finishers : queue->finishers)
        clock_sleep(100000);
}

static void finish_locked(cl_command_queue queue) {
    is_finishing = true;
    all_finishers++;
    queue->finishers++;
    schedule_finish(queue);
    all_finishers--;
    queue->finishers--;
    is_finishing = false;
}

static cl_int finish(cl_command_queue queue) {
    if (!is(queue, KIND_QUEUE)) return CL_INVALID_COMMAND_QUEUE;
    COUNT(finishes);
    (settings.release_blocks ? finish_locked : schedule_finish)(queue);
    return CL_SUCCESS;
}

static cl_int marker_after(cl_command_queue queue, WAITS) {
    return enqueue(queue, &(struct command){.type = CL_COMMAND_MARKER}, false, PASS_WAITS);
}

static cl_int barrier_after(cl_command_queue queue, WAITS) {
    return enqueue(queue, &(struct command){.type = CL_COMMAND_BARRIER}, false, PASS_WAITS);
}

static cl_int marker(cl_command_queue queue, cl_event *event) {
    return event ? marker_after(queue, 0, NULL, event) : CL_INVALID_VALUE;
}

static cl_int barrier(cl_command_queue queue) {
    return barrier_after(queue, 0, NULL, NULL);
}

static cl_int barrier_for_events(cl_command_queue queue, cl_uint count, const cl_event *events) {
    return count && events ? barrier_after(queue, count, events, NULL) : CL_INVALID_VALUE;
}

void queue_install(void) {
    dispatch.clCreateCommandQueue = create;
    dispatch.clCreateCommandQueueWithProperties = queue_create;
    dispatch.clRetainCommandQueue = retain;
    dispatch.clReleaseCommandQueue = release;
    dispatch.clGetCommandQueueInfo = get_info;
    dispatch.clSetCommandQueueProperty = set_property;
    dispatch.clSetDefaultDeviceCommandQueue = set_default;
    dispatch.clFlush = flush;
    dispatch.clFinish = finish;
    dispatch.clEnqueueMarker = marker;
    dispatch.clEnqueueBarrier = barrier;
    dispatch.clEnqueueWaitForEvents = barrier_for_events;
    dispatch.clEnqueueMarkerWithWaitList = marker_after;
    dispatch.clEnqueueBarrierWithWaitList = barrier_after;
}
