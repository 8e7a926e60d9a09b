#include "preload/opencl/queues.h"

#include "preload/core/collector.h"

struct queue *_Atomic queues;

/* By its first queue, a driver has registered the exit handlers that tear it down. Handlers are
 * called newest first, so one that is registered now still finds the driver whole. */
static void poll_before_driver_exits(cl_command_queue handle) {
    static const void *_Atomic drivers[16];
    const void *driver = *(void **)handle; /* its dispatch table, by cl_khr_icd */
    for (size_t i = 0; i < LENGTH(drivers); i++) {
        const void *seen = NULL;
        if (atomic_compare_exchange_strong(&drivers[i], &seen, driver))
            atexit(collector_stop_polling);
        if (!seen || seen == driver) return;
    }
}

static struct queue *new_queue(void) {
    struct queue *queue = aligned_alloc(CACHE_LINE, sizeof *queue);
    if (!queue) return NULL;
    memset(queue, 0, sizeof *queue);
    queue->next = queues;
    while (!atomic_compare_exchange_weak(&queues, &queue->next, queue)) continue;
    return queue;
}

struct queue *queues_add(const struct dispatch *next, cl_command_queue handle, cl_context context,
                         cl_device_id device, cl_command_queue_properties properties) {
    struct queue *queue = queues_find(handle);
    if ((!queue || !queue_is_idle(queue)) && !(queue = new_queue())) {
        tracer_count_loss();
        return NULL;
    }
    queue->dispatch = dispatch_shorten(next);
    queue->context = context;
    queue->device_handle = device;
    queue->device = device ? device_define(next, device) : (struct device){0};
    queue->timing_cost.on_cpu = queue->device.is_cpu;
    queue->out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    queue->profiled = properties & CL_QUEUE_PROFILING_ENABLE;
    queue->profiling_hidden = queue->list_replaced = false;
    queue->pending.last_number = 0;
    queue_define(queue);
    handles_set(HANDLE_QUEUE, handle, queue);
    poll_before_driver_exits(handle);
    return queue;
}

struct queue *queues_adopt(const struct dispatch *next, cl_command_queue handle) {
    if (!handle) return NULL;
    return queues_add(
        next, handle,
        QUERY_VALUE(cl_context, next, clGetCommandQueueInfo, handle, CL_QUEUE_CONTEXT),
        QUERY_VALUE(cl_device_id, next, clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE),
        QUERY_VALUE(cl_bitfield, next, clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES));
}

uint32_t queue_define(struct queue *queue) {
    struct record record = {
        .kind = RECORD_QUEUE,
        .queue = {definitions_new_id(RECORD_QUEUE), queue->device.id, queue->out_of_order}};
    if (record.id) definitions_add(&record);
    queue->id = record.id;
    return record.id;
}
