#include "preload/opencl/queues.h"

#include "preload/definitions.h"
#include "preload/ending.h"
#include "preload/opencl/api.h"
#include "preload/opencl/devices.h"
#include "preload/opencl/layer.h"
#include "preload/opencl/oclgrind.h"

#include <stdlib.h>

atomic_bool queues_hide;
static struct queue *_Atomic all;

/* Each driver sets up its own exit handlers, which must run after the tracer's last poll. */
static void watch_driver_of(cl_command_queue handle) {
    static const void *_Atomic drivers[16];
    const void *driver = *(void **)handle; /* its dispatch table, by cl_khr_icd */
    for (size_t i = 0; i < sizeof drivers / sizeof *drivers; i++) {
        const void *seen = NULL;
        if (atomic_compare_exchange_strong(&drivers[i], &seen, driver)) ending_watch_driver();
        if (!seen || seen == driver) return;
    }
}

static struct queue *take_slot(cl_command_queue handle) {
    struct queue *queue = queues_find(handle);
    if (queue && pending_is_idle(&queue->pending)) return queue;
    if (!(queue = aligned_alloc(CACHE_LINE, sizeof *queue))) return NULL;
    memset(queue, 0, sizeof *queue);
    lock_take(&tracer.tables);
    queue->next = all;
    all = queue;
    lock_drop(&tracer.tables);
    return queue;
}

struct queue *queues_add(const struct opencl_route *route, cl_command_queue handle,
                         cl_context context, cl_device_id device,
                         cl_command_queue_properties properties) {
    struct queue *queue = take_slot(handle);
    if (!queue) {
        tracer_lose();
        return NULL;
    }
    cl_device_type type = 0;
    if (device) type = QUERY_VALUE(cl_device_type, route, clGetDeviceInfo, device, CL_DEVICE_TYPE);
    queue->route = layer_shorten(route);
    queue->context = context;
    queue->device = device;
    queue->id = 0;
    queue->device_id = device ? device_define(route, device) : 0;
    queue->on_cpu = type & CL_DEVICE_TYPE_CPU;
    queue->always_stamps = device && oclgrind_has_device(route, device);
    queue->out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    queue->profiled = properties & CL_QUEUE_PROFILING_ENABLE;
    queue->hidden = queue->list_replaced = false;
    queue_define(queue);
    lock_take(&tracer.tables);
    handles_set(HANDLE_QUEUE, handle, queue);
    lock_drop(&tracer.tables);
    watch_driver_of(handle);
    return queue;
}

struct queue *queues_adopt(const struct opencl_route *route, cl_command_queue handle) {
    if (!handle) return NULL;
    return queues_add(
        route, handle,
        QUERY_VALUE(cl_context, route, clGetCommandQueueInfo, handle, CL_QUEUE_CONTEXT),
        QUERY_VALUE(cl_device_id, route, clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE),
        QUERY_VALUE(cl_bitfield, route, clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES));
}

uint32_t queue_define(struct queue *queue) {
    struct record record = {
        .kind = RECORD_QUEUE,
        .queue = {definitions_new_id(RECORD_QUEUE), queue->device_id, queue->out_of_order}};
    if (record.id) definitions_add(&record);
    queue->id = record.id;
    return record.id;
}

void *opencl_below(const char *name) {
    const struct queue *queue = all;
    const struct opencl_route *route = layer_route();
    if (!route && queue) route = queue->route;
    for (size_t i = 0; route && i < FUNCTION_COUNT; i++)
        if (strcmp(name, function_names[i]) == 0) return route->functions[i];
    return NULL;
}

void queues_read_context(cl_context context) {
    for (struct queue *queue = all; queue; queue = queue->next)
        if (queue->context == context) pending_read(queue, READ_AFTER_WAIT);
}

void queues_poll(bool last) {
    for (struct queue *queue = all; queue; queue = queue->next) {
        pending_read(queue, last ? READ_LAST : READ_ON_TICK);
        if (!last) pending_trim(&queue->pending);
    }
}

void queues_list_pending(void (*list)(const struct pending_record *row)) {
    for (struct queue *queue = all; queue; queue = queue->next)
        pending_list(&queue->pending, queue->id, list);
}

void queues_forget(void) {
    for (struct queue *queue = all; queue; queue = queue->next) {
        queue->id = 0;
        pending_forget(&queue->pending);
    }
}
