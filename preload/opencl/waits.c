/* The functions by which a program flushes commands, waits for them, or asks about them. */
#include "preload/opencl/api.h"
#include "preload/opencl/queues.h"

static struct queue *queue_of(const struct opencl_route *route, cl_event event) {
    return queues_find(
        QUERY_VALUE(cl_command_queue, route, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE));
}

static void record_wait(struct call *call, struct queue *queue, cl_int status, uint64_t value) {
    call->thread->worked_until_ticks = call->return_ticks;
    if (queue) call->site.device = queue->device_id;
    call_record(call, queue_id(queue), status, value);
}

/* These order a queue's work and can have no event, so they are recorded as host calls. */
#define QUEUE_CALL(name, op, ...)                                                                  \
    cl_int traced_##name(const struct entry *entry,                                                \
                         cl_command_queue handle MORE_PARAMETERS(__VA_ARGS__)) {                   \
        struct call call;                                                                          \
        bool traced = recorded_begin(&call, entry, FUNCTION_##name, op);                           \
        cl_int status = FORWARD_IF(traced, &call,                                                  \
                                   NEXT(entry->route, name)(handle MORE_ARGUMENTS(__VA_ARGS__)));  \
        if (traced) recorded_end(&call, queue_id(queues_find(handle)), status, 0);                 \
        return status;                                                                             \
    }
QUEUE_CALL(clFlush, OP_FLUSH)
QUEUE_CALL(clEnqueueBarrier, OP_OTHER_CALL)
QUEUE_CALL(clEnqueueWaitForEvents, OP_OTHER_CALL, cl_uint, const cl_event *)

cl_int traced_clFinish(const struct entry *entry, cl_command_queue handle) {
    struct call call;
    if (!recorded_begin(&call, entry, FUNCTION_clFinish, OP_WAIT))
        return NEXT(entry->route, clFinish)(handle);
    struct queue *queue = queues_find(handle);
    cl_int status = FORWARD_BLOCKING(&call, NEXT(entry->route, clFinish)(handle));
    if (queue) pending_read(queue, READ_AFTER_WAIT);
    record_wait(&call, queue, status, 0);
    call_end(&call);
    return status;
}

/* Returns the events' queue, if they have only one. */
static struct queue *read_queues(const struct opencl_route *route, cl_uint count,
                                 const cl_event *events) {
    struct queue *last = NULL;
    bool several = false;
    for (cl_uint i = 0; i < count; i++) {
        struct queue *queue = queue_of(route, events[i]);
        if (!queue || queue == last) continue;
        pending_read(queue, READ_AFTER_WAIT);
        several |= last != NULL;
        last = queue;
    }
    return several ? NULL : last;
}

cl_int traced_clWaitForEvents(const struct entry *entry, cl_uint count, const cl_event *events) {
    struct call call;
    if (!recorded_begin(&call, entry, FUNCTION_clWaitForEvents, OP_WAIT))
        return NEXT(entry->route, clWaitForEvents)(count, events);
    cl_int status = FORWARD_BLOCKING(&call, NEXT(entry->route, clWaitForEvents)(count, events));
    bool valid = status == CL_SUCCESS || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    record_wait(&call, valid ? read_queues(entry->route, count, events) : NULL, status, 0);
    call_end(&call);
    return status;
}

/* The run of queries for this event; a new one replaces the oldest. A thread that asks about
 * many events in turn is waiting all along, so the new run then takes over the old one's start. */
static struct poll_run *run_for(const struct call *call, cl_event event) {
    struct poll_run *runs = call->thread->polls, *oldest = runs;
    for (struct poll_run *run = runs; run < runs + THREAD_POLLS; run++) {
        if (run->event == event) return run;
        if (run->enter_ticks < oldest->enter_ticks) oldest = run;
    }
    bool goes_on = oldest->event && oldest->enter_ticks >= call->thread->worked_until_ticks;
    if (!goes_on) *oldest = (struct poll_run){.enter_ticks = call->enter_ticks};
    oldest->event = event;
    return oldest;
}

static void note_status(const struct entry *entry, const struct call *query, cl_event event,
                        cl_int status) {
    struct poll_run *run = run_for(query, event);
    /* A thread that has enqueued or waited since its last query was not waiting for this event. */
    uint64_t worked_until_ticks = query->thread->worked_until_ticks;
    if (run->enter_ticks < worked_until_ticks)
        run->enter_ticks = run->queries ? query->enter_ticks : worked_until_ticks;
    run->queries++;
    if (status > CL_COMPLETE) return;

    struct call wait = *query;
    uint64_t queries = run->queries;
    wait.caller = entry->caller;
    wait.enter_ticks = run->enter_ticks;
    *run = (struct poll_run){0};
    struct queue *queue = queue_of(entry->route, event);
    if (queue) pending_read(queue, READ_AFTER_WAIT);
    call_locate(&wait, function_id(FUNCTION_clGetEventInfo), OP_POLL);
    record_wait(&wait, queue, CL_SUCCESS, queries);
}

cl_int traced_clGetEventInfo(const struct entry *entry, cl_event event, cl_event_info name,
                             size_t room, void *value, size_t *size_out) {
    struct call call;
    if (!call_begin(&call))
        return NEXT(entry->route, clGetEventInfo)(event, name, room, value, size_out);
    cl_int status =
        FORWARD(&call, NEXT(entry->route, clGetEventInfo)(event, name, room, value, size_out));
    if (status == CL_SUCCESS && name == CL_EVENT_COMMAND_EXECUTION_STATUS && value) {
        cl_int execution;
        memcpy(&execution, value, sizeof execution);
        note_status(entry, &call, event, execution);
    }
    counted_end(&call, FUNCTION_clGetEventInfo, status);
    return status;
}

/* The queue has to be known first, since the driver would fill in the program's variable. */
cl_int traced_clGetEventProfilingInfo(const struct entry *entry, cl_event event,
                                      cl_profiling_info name, size_t room, void *value,
                                      size_t *size_out) {
    struct call call;
    bool traced = call_begin(&call);
    const struct queue *queue = event && queues_hide ? queue_of(entry->route, event) : NULL;
    cl_int status = FORWARD_IF(
        traced, &call,
        queue && queue->hidden && !queue->always_stamps
            ? CL_PROFILING_INFO_NOT_AVAILABLE
            : NEXT(entry->route, clGetEventProfilingInfo)(event, name, room, value, size_out));
    if (traced) counted_end(&call, FUNCTION_clGetEventProfilingInfo, status);
    return status;
}
