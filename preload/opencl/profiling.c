#include "preload/opencl/profiling.h"

#define PROFILING ((cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE)

/* Until a queue has had the flag hidden, no event's queue needs to be looked up. */
static atomic_bool any_hidden;
/* Until one has given the program stamps, a queue that has been forgotten was a hidden one. */
static atomic_bool any_shown;

/* Where CL_QUEUE_PROPERTIES is among the pairs, or else their end. */
static size_t flags_index(const cl_queue_properties *list) {
    size_t at = 0;
    while (list && list[at] && list[at] != CL_QUEUE_PROPERTIES) at += 2;
    return at;
}

/* In bytes, with the terminator. */
static size_t list_size(const cl_queue_properties *list) {
    size_t length = 0;
    while (list && list[length]) length += 2;
    return list ? (length + 1) * sizeof *list : 0;
}

/* A copy with space for one more pair, to be freed. */
static cl_queue_properties *list_copy(const cl_queue_properties *list) {
    cl_queue_properties *copy = calloc(1, list_size(list) + 3 * sizeof *copy);
    if (copy && list) memcpy(copy, list, list_size(list));
    return copy;
}

void profiling_force(struct queue_request *request) {
    size_t at = flags_index(request->list);
    if (request->list && request->list[at]) request->flags = request->list[at + 1];
    if (!tracer.settings.device || request->flags & (PROFILING | CL_QUEUE_ON_DEVICE)) return;
    request->own_list = list_copy(request->list);
    request->forced_list = list_copy(request->list);
    if (!request->own_list || !request->forced_list) return;
    request->forced_list[at] = CL_QUEUE_PROPERTIES;
    request->forced_list[at + 1] = request->flags | PROFILING;
    request->forced = true;
}

static cl_command_queue_properties flags_for_driver(const struct queue_request *request) {
    return request->flags | (request->forced ? PROFILING : 0);
}

static cl_command_queue create(const struct opencl_call *c, const struct queue_request *request,
                               cl_int *errcode) {
    if (!request->takes_list)
        return ((__typeof__(&clCreateCommandQueue))real_function(c))(
            request->context, request->device, flags_for_driver(request), errcode);
    return ((__typeof__(&clCreateCommandQueueWithProperties))real_function(c))(
        request->context, request->device, request->forced ? request->forced_list : request->list,
        errcode);
}

cl_command_queue profiling_create_queue(const struct opencl_call *c, struct queue_request *request,
                                        cl_int *errcode) {
    cl_command_queue handle = create(c, request, errcode);
    if (!handle && request->forced) {
        /* The program gets the queue, or the error, that its own request would have got. */
        request->forced = false;
        handle = create(c, request, errcode);
    }
    if (handle && !request->forced) any_shown = true;
    /* An earlier queue may have had this handle, and an untraced call does not replace it. */
    struct queue *earlier = queues_find(handle);
    if (earlier) earlier->profiling_hidden = earlier->profiled = earlier->list_replaced = false;
    return handle;
}

void profiling_queue_created(struct opencl_call *c, struct queue_request *request,
                             cl_command_queue handle) {
    struct queue *queue = handle ? queues_add(c->next, handle, request->context, request->device,
                                              flags_for_driver(request))
                                 : NULL;
    if (queue) c->call.site.device = queue->device.id;
    c->queue_id = queue_id(queue);
    free(request->forced_list);
    if (!queue || !request->forced) {
        free(request->own_list);
        return;
    }
    free(queue->list);
    queue->list = request->own_list;
    queue->list_size = list_size(request->list);
    queue->list_replaced = request->takes_list;
    queue->profiling_hidden = any_hidden = true;
    if (queue->device.always_gives_stamps) any_shown = true;
}

/* The program's variable need not be aligned. */
static void clear_profiling(void *flags_at) {
    cl_command_queue_properties flags;
    memcpy(&flags, flags_at, sizeof flags);
    flags &= ~PROFILING;
    memcpy(flags_at, &flags, sizeof flags);
}

cl_int profiling_get_queue_info(const struct dispatch *next, cl_command_queue handle,
                                cl_command_queue_info name, size_t capacity, void *value,
                                size_t *size_out) {
    const struct queue *queue = queues_find(handle);
    size_t size;
    if (queue && queue->list_replaced && name == CL_QUEUE_PROPERTIES_ARRAY &&
        NEXT(next, clGetCommandQueueInfo)(handle, name, 0, NULL, &size) == CL_SUCCESS)
        return answer_query(queue->list, queue->list_size, capacity, value, size_out);
    cl_int status = NEXT(next, clGetCommandQueueInfo)(handle, name, capacity, value, size_out);
    bool gave_flags = status == CL_SUCCESS && name == CL_QUEUE_PROPERTIES && value;
    if (gave_flags && queue && queue->profiling_hidden) clear_profiling(value);
    return status;
}

cl_int profiling_set_queue_property(const struct dispatch *next, cl_command_queue handle,
                                    cl_command_queue_properties flags, cl_bool enable,
                                    cl_command_queue_properties *old) {
    struct queue *queue = queues_find(handle);
    bool keeps = queue && queue->profiled && tracer.settings.device && !enable;
    cl_int status = NEXT(next, clSetCommandQueueProperty)(
        handle, keeps ? flags & ~PROFILING : flags, enable, old);
    if (status != CL_SUCCESS || !queue) return status;
    if (old && queue->profiling_hidden) clear_profiling(old);
    if (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) queue->out_of_order = enable;
    if (flags & PROFILING) {
        queue->profiled = enable || keeps;
        queue->profiling_hidden = keeps;
        if (keeps) any_hidden = true;
        if (enable) any_shown = true;
    }
    return status;
}

bool profiling_hides_stamps(const struct dispatch *next, cl_event event) {
    if (!event || !any_hidden) return false;
    cl_command_queue handle = queue_handle_of(next, event);
    const struct queue *queue = queues_find(handle);
    if (!queue) return handle && queues_any_forgotten && !any_shown;
    return queue->profiling_hidden && !queue->device.always_gives_stamps;
}
