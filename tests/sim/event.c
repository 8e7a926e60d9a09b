/* Events: their store, status and stamps, and user events. */
#include "tests/sim/sim.h"

enum { BATCH = 512 };

/* Full batches that shards have given up, so that many queues in turn need no more than one. */
static struct batch {
    struct object *events;
    struct batch *next;
} * batches;

static void refill(struct shard *shard) {
    lock(&objects_lock);
    struct batch *batch = batches;
    if (batch) batches = batch->next;
    unlock(&objects_lock);
    shard->free_events = batch ? batch->events : allocate(sizeof(struct _cl_event));
    shard->free_count = batch ? BATCH : 1;
    free(batch);
}

static void spill(struct shard *shard) {
    struct batch *batch = allocate(sizeof *batch);
    batch->events = shard->free_events;
    shard->free_count = 0;
    lock(&objects_lock);
    batch->next = batches;
    batches = batch;
    unlock(&objects_lock);
}

static cl_event event_take(struct shard *shard) {
    if (!shard->free_count) refill(shard);
    cl_event event = (cl_event)shard->free_events;
    shard->free_events = event->object.next;
    shard->free_count--;
    event->object.dispatch = &dispatch;
    event->object.kind = KIND_EVENT;
    atomic_store_explicit(&event->object.references, 1, memory_order_relaxed);
    COUNT(events);
    return event;
}

cl_event event_new(cl_command_queue queue) {
    cl_event event = event_take(queue->shard);
    event->queue = queue;
    event->context = queue->context;
    event->profiled = queue->properties & CL_QUEUE_PROFILING_ENABLE;
    queue->holders++;
    return event;
}

cl_int event_release(cl_event event) {
    if (!is(event, KIND_EVENT)) return CL_INVALID_EVENT;
    if (event->object.references > 1 && --event->object.references) return CL_SUCCESS;
    cl_command_queue queue = event->queue;
    struct shard *shard = queue ? queue->shard : &shards[0];
    if (!queue) context_release(event->context);
    COUNT(events_freed);
    lock(&shard->lock);
    if (shard->free_count == BATCH) spill(shard);
    event->object.kind = KIND_DEAD;
    event->object.next = shard->free_events;
    shard->free_events = &event->object;
    shard->free_count++;
    bool was_last = queue && !--queue->holders;
    unlock(&shard->lock);
    if (was_last) queue_destroy(queue);
    return CL_SUCCESS;
}

static cl_int release(cl_event event) {
    if (settings.release_blocks && is(event, KIND_EVENT) && event->object.references == 1)
        queue_await_finishers(event->queue);
    return event_release(event);
}

static cl_int retain(cl_event event) {
    return object_retain(event, KIND_EVENT, CL_INVALID_EVENT);
}

cl_int event_status(cl_event event) {
    if (event->state != EVENT_SUBMITTED) return event->queue ? CL_QUEUED : CL_SUBMITTED;
    if (!event->queue) return event->error;
    if (settings.mode == MODE_LAZY && event->end_ns > event->queue->waited_ns) return CL_SUBMITTED;
    if (settings.mode == MODE_REAL) {
        uint64_t now = clock_device_ns();
        if (now < event->end_ns) return now < event->start_ns ? CL_SUBMITTED : CL_RUNNING;
    }
    return event->error;
}

/* The last release of a queue has flushed it for good. */
static cl_int query_status(cl_event event) {
    cl_int status = event_status(event);
    if (settings.status_flushes && status > CL_COMPLETE && event->queue &&
        event->queue->object.references)
        dispatch.clFlush(event->queue);
    return status;
}

static cl_int get_info(cl_event event, cl_event_info name, QUERY) {
    if (!is(event, KIND_EVENT)) return CL_INVALID_EVENT;
    switch (name) {
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return ANSWER(cl_int, query_status(event));
    case CL_EVENT_COMMAND_QUEUE: return ANSWER(cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT: return ANSWER(cl_context, event->context);
    case CL_EVENT_COMMAND_TYPE: return ANSWER(cl_command_type, event->command.type);
    case CL_EVENT_REFERENCE_COUNT: return ANSWER(cl_uint, event->object.references);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int get_stamp(cl_event event, cl_profiling_info name, QUERY) {
    if (!is(event, KIND_EVENT)) return CL_INVALID_EVENT;
    if (!event->profiled || event_status(event) != CL_COMPLETE)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    if (name < CL_PROFILING_COMMAND_QUEUED || name > CL_PROFILING_COMMAND_COMPLETE ||
        (value && capacity < sizeof(cl_ulong)))
        return CL_INVALID_VALUE;
    if (event->command.fault == FAULT_MISSING) return CL_PROFILING_INFO_NOT_AVAILABLE;
    if (event->command.fault == FAULT_UNFILLED) return CL_SUCCESS;
    cl_ulong ns = stamp_of(event, name);
    if (value) memcpy(value, &ns, sizeof ns);
    if (size_out) *size_out = sizeof ns;
    return CL_SUCCESS;
}

static cl_int wait_for(cl_uint count, const cl_event *events) {
    if (!count || !events) return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++)
        if (!is(events[i], KIND_EVENT)) return CL_INVALID_EVENT;
    COUNT(waits);
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++)
        if (schedule_wait(events[i])) status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    return status;
}

static cl_event create_user_event(cl_context context, cl_int *status) {
    if (!is(context, KIND_CONTEXT)) return refuse(status, CL_INVALID_CONTEXT);
    lock(&shards[0].lock);
    cl_event event = event_take(&shards[0]);
    unlock(&shards[0].lock);
    *event = (struct _cl_event){.object = {&dispatch, KIND_EVENT, 1, NULL, NULL},
                                .context = context,
                                .command.type = CL_COMMAND_USER,
                                .state = EVENT_HELD};
    context->object.references++;
    if (status) *status = CL_SUCCESS;
    return event;
}

static cl_int set_user_status(cl_event event, cl_int status) {
    if (!is(event, KIND_EVENT) || event->queue) return CL_INVALID_EVENT;
    if (status > CL_COMPLETE) return CL_INVALID_VALUE;
    if (event->state == EVENT_SUBMITTED) return CL_INVALID_OPERATION;
    event->error = status;
    event->state = EVENT_SUBMITTED;
    schedule_held();
    return CL_SUCCESS;
}

void event_install(void) {
    dispatch.clRetainEvent = retain;
    dispatch.clReleaseEvent = release;
    dispatch.clGetEventInfo = get_info;
    dispatch.clGetEventProfilingInfo = get_stamp;
    dispatch.clWaitForEvents = wait_for;
    dispatch.clCreateUserEvent = create_user_event;
    dispatch.clSetUserEventStatus = set_user_status;
}
