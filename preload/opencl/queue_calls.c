/* The functions that make, query and release contexts and queues. Here profiling is forced on, and
 * hidden again. */
#include "preload/opencl/api.h"
#include "preload/opencl/queues.h"

#include <stdlib.h>

#define PROFILING ((cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE)

#define CONTEXT_FROM(name, ...)                                                                    \
    CREATOR(cl_context, name, OP_CREATE, recorded_end(&call, 0, *status, 0),                       \
            (const cl_context_properties *, properties), __VA_ARGS__,                              \
            (error_callback *, callback), (void *, data))
CONTEXT_FROM(clCreateContext, (cl_uint, count), (const cl_device_id *, devices))
CONTEXT_FROM(clCreateContextFromType, (cl_device_type, type))

cl_int traced_clReleaseContext(const struct entry *entry, cl_context context) {
    struct call call;
    if (!recorded_begin(&call, entry, FUNCTION_clReleaseContext, OP_DESTROY))
        return NEXT(entry->route, clReleaseContext)(context);
    queues_read_context(context); /* first, or the tracer's events would keep it alive */
    cl_int status = FORWARD(&call, NEXT(entry->route, clReleaseContext)(context));
    recorded_end(&call, 0, status, 0);
    return status;
}

/* A request for a queue, by any of the three functions. */
struct request {
    enum function function;
    cl_context context;
    cl_device_id device;
    cl_command_queue_properties flags;
    const cl_queue_properties *list;
};

static cl_command_queue call_create(const struct entry *entry, const struct request *request,
                                    cl_int *status) {
    void *next = route_take(entry->route, request->function);
    if (request->function == FUNCTION_clCreateCommandQueue)
        return ((clCreateCommandQueue_type *)next)(request->context, request->device,
                                                   request->flags, status);
    return ((clCreateCommandQueueWithProperties_type *)next)(request->context, request->device,
                                                             request->list, status);
}

/* Where CL_QUEUE_PROPERTIES is among the pairs, or else their end. */
static size_t flags_index(const cl_queue_properties *list) {
    size_t at = 0;
    while (list && list[at] && list[at] != CL_QUEUE_PROPERTIES) at += 2;
    return at;
}

/* With the terminator. */
static size_t list_length(const cl_queue_properties *list) {
    size_t length = 0;
    while (list && list[length]) length += 2;
    return list ? length + 1 : 0;
}

/* A copy with room for one more pair, to be freed. */
static cl_queue_properties *list_copy(const cl_queue_properties *list) {
    cl_queue_properties *copy = calloc(list_length(list) + 3, sizeof *copy);
    if (copy && list) memcpy(copy, list, list_length(list) * sizeof *copy);
    return copy;
}

static void hide(struct queue *queue, const struct request *asked, cl_queue_properties *own_list) {
    free(queue->list);
    queue->list = own_list;
    queue->list_size = list_length(asked->list) * sizeof *own_list;
    queue->list_replaced = asked->function != FUNCTION_clCreateCommandQueue;
    queues_hide = true;
    queue->hidden = true;
}

/* The handle may have been that of a hidden queue, from before recording was turned off. */
static cl_command_queue create_untraced(const struct entry *entry, const struct request *asked,
                                        cl_int *given) {
    cl_command_queue handle = call_create(entry, asked, given);
    struct queue *gone = queues_find(handle);
    if (gone) {
        gone->hidden = false;
        gone->profiled = false;
        gone->list_replaced = false;
    }
    return handle;
}

static cl_command_queue create(const struct entry *entry, struct request asked, cl_int *given) {
    struct call call;
    if (!recorded_begin(&call, entry, asked.function, OP_CREATE))
        return create_untraced(entry, &asked, given);
    size_t at = flags_index(asked.list);
    if (asked.list && asked.list[at]) asked.flags = asked.list[at + 1];
    cl_queue_properties *own_list = list_copy(asked.list), *list = list_copy(asked.list);
    bool forced = tracer.settings.device && own_list && list &&
                  !(asked.flags & (PROFILING | CL_QUEUE_ON_DEVICE));
    struct request changed = asked;
    if (forced) {
        list[at] = CL_QUEUE_PROPERTIES;
        list[at + 1] = changed.flags |= PROFILING;
        changed.list = list;
    }

    cl_int *status = STATUS_SLOT(given);
    call_forward(&call);
    cl_command_queue handle = call_create(entry, &changed, status);
    if (!handle && forced) {
        /* The program gets the queue, or the error, that its own request would have got. */
        forced = false;
        changed = asked;
        handle = call_create(entry, &asked, status);
    }
    call_returned(&call);

    struct queue *queue =
        handle ? queues_add(entry->route, handle, asked.context, asked.device, changed.flags)
               : NULL;
    if (queue) call.site.device = queue->device_id;
    if (queue && forced)
        hide(queue, &asked, own_list);
    else
        free(own_list);
    free(list);
    recorded_end(&call, queue_id(queue), *status, 0);
    return handle;
}

cl_command_queue traced_clCreateCommandQueue(const struct entry *entry, cl_context context,
                                             cl_device_id device, cl_command_queue_properties flags,
                                             cl_int *status) {
    enum function function = FUNCTION_clCreateCommandQueue;
    return create(entry, (struct request){function, context, device, flags, NULL}, status);
}

cl_command_queue traced_clCreateCommandQueueWithProperties(const struct entry *entry,
                                                           cl_context context, cl_device_id device,
                                                           const cl_queue_properties *list,
                                                           cl_int *status) {
    enum function function = FUNCTION_clCreateCommandQueueWithProperties;
    return create(entry, (struct request){function, context, device, 0, list}, status);
}

cl_command_queue traced_clCreateCommandQueueWithPropertiesKHR(const struct entry *entry,
                                                              cl_context context,
                                                              cl_device_id device,
                                                              const cl_queue_properties *list,
                                                              cl_int *status) {
    enum function function = FUNCTION_clCreateCommandQueueWithPropertiesKHR;
    return create(entry, (struct request){function, context, device, 0, list}, status);
}

cl_int traced_clReleaseCommandQueue(const struct entry *entry, cl_command_queue handle) {
    struct call call;
    struct queue *queue = queues_find(handle);
    if (!recorded_begin(&call, entry, FUNCTION_clReleaseCommandQueue, OP_DESTROY))
        return NEXT(entry->route, clReleaseCommandQueue)(handle);
    uint32_t id = queue_id(queue);
    if (queue) pending_read(queue, READ_AFTER_WAIT);
    cl_int status = FORWARD(&call, NEXT(entry->route, clReleaseCommandQueue)(handle));
    if (queue) pending_read(queue, READ_AFTER_WAIT); /* a release flushes, and may wait */
    recorded_end(&call, id, status, 0);
    return status;
}

/* The output need not be aligned. */
static void clear_profiling(void *flags_at) {
    cl_command_queue_properties flags;
    memcpy(&flags, flags_at, sizeof flags);
    flags &= ~PROFILING;
    memcpy(flags_at, &flags, sizeof flags);
}

static cl_int get_info(const struct opencl_route *route, cl_command_queue handle,
                       cl_command_queue_info name, size_t room, void *value, size_t *size_out) {
    const struct queue *queue = queues_find(handle);
    size_t size;
    if (queue && queue->list_replaced && name == CL_QUEUE_PROPERTIES_ARRAY &&
        NEXT(route, clGetCommandQueueInfo)(handle, name, 0, NULL, &size) == CL_SUCCESS)
        return answer_query(queue->list, queue->list_size, room, value, size_out);
    cl_int status = NEXT(route, clGetCommandQueueInfo)(handle, name, room, value, size_out);
    if (status == CL_SUCCESS && name == CL_QUEUE_PROPERTIES && value && queue && queue->hidden)
        clear_profiling(value);
    return status;
}

cl_int traced_clGetCommandQueueInfo(const struct entry *entry, cl_command_queue handle,
                                    cl_command_queue_info name, size_t room, void *value,
                                    size_t *size_out) {
    struct call call;
    bool traced = call_begin(&call);
    cl_int status =
        FORWARD_IF(traced, &call, get_info(entry->route, handle, name, room, value, size_out));
    if (traced) counted_end(&call, FUNCTION_clGetCommandQueueInfo, status);
    return status;
}

static cl_int set_property(const struct opencl_route *route, cl_command_queue handle,
                           cl_command_queue_properties flags, cl_bool enable,
                           cl_command_queue_properties *old) {
    struct queue *queue = queues_find(handle);
    bool keeps = queue && queue->profiled && tracer.settings.device && !enable;
    cl_int status = NEXT(route, clSetCommandQueueProperty)(
        handle, keeps ? flags & ~PROFILING : flags, enable, old);
    if (status != CL_SUCCESS || !queue) return status;
    if (old && queue->hidden) clear_profiling(old);
    if (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) queue->out_of_order = enable;
    if (flags & PROFILING) {
        queue->profiled = enable || keeps;
        queue->hidden = keeps;
        if (keeps) queues_hide = true;
    }
    return status;
}

cl_int traced_clSetCommandQueueProperty(const struct entry *entry, cl_command_queue handle,
                                        cl_command_queue_properties flags, cl_bool enable,
                                        cl_command_queue_properties *old) {
    struct call call;
    bool traced = call_begin(&call);
    cl_int status =
        FORWARD_IF(traced, &call, set_property(entry->route, handle, flags, enable, old));
    if (traced) counted_end(&call, FUNCTION_clSetCommandQueueProperty, status);
    return status;
}
