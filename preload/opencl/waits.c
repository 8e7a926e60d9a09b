#include "preload/opencl/waits.h"

#include "preload/opencl/events.h"
#include "preload/opencl/reading.h"
#include "preload/opencl/watch.h"

static void note_wait(struct call *wait, struct queue *queue) {
    wait->thread->last_work_ticks = wait->return_ticks;
    if (queue) wait->site.device = queue->device.id;
}

/* A clFinish that fails has flushed too, and its commands have probably failed. */
void finish_end(struct opencl_call *c) {
    struct queue *queue = c->queue;
    note_wait(&c->call, queue);
    if (!queue) return;
    queue->pending.waiters--;
    pending_set_over(&queue->pending, c->last_number);
    c->queue_id = queue_id(queue);
    read_queue(queue, READ_AFTER_WAIT);
}

/* For watched events that are over. Returns their queue, if they have just one. */
static struct queue *read_events(const struct dispatch *next, const cl_event *events,
                                 cl_uint count) {
    struct queue *last = NULL, *settled = NULL;
    bool several = false;
    for (cl_uint i = 0; i < count; i++) {
        struct queue *queue = watch_queue_of(next, events[i]);
        if (!queue) continue;
        if (queue != last) read_queue(queue, READ_AFTER_WAIT);
        if (queue != settled && queue->pending.count && !watch_saw_release(events[i]) &&
            read_without_stamps(queue, events + i, count - i))
            settled = queue;
        several |= last && queue != last;
        last = queue;
    }
    return several ? NULL : last;
}

void wait_begin(cl_uint count, const cl_event *events) {
    for (cl_uint i = 0; events && i < count; i++) watch_begin(events[i]);
}

void wait_end(struct opencl_call *c, cl_int status, cl_uint count, const cl_event *events) {
    bool valid = status == CL_SUCCESS || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    struct queue *queue = valid ? read_events(c->next, events, count) : NULL;
    if (valid) events_record_list(&c->call, count, events);
    for (cl_uint i = 0; events && i < count; i++) watch_end(events[i]);
    note_wait(&c->call, queue);
    c->queue_id = queue_id(queue);
}

void poll_end(struct opencl_call *c, struct function *function, cl_event event, cl_int error,
              const void *status_at) {
    cl_int status;
    struct call wait;
    uint64_t queries = 0;
    if (!error && status_at) {
        memcpy(&status, status_at, sizeof status);
        queries = call_note_poll(&c->call, function, event, status <= CL_COMPLETE, &wait);
    }
    struct queue *queue = queries ? read_events(c->next, &event, 1) : NULL;
    watch_end(event);
    if (!queries) return;
    note_wait(&wait, queue);
    events_record_list(&wait, 1, &event);
    call_record(&wait, queue_id(queue), CL_SUCCESS, queries);
}

void queue_release_begin(struct opencl_call *c, cl_command_queue handle) {
    c->queue = queues_find(handle);
    c->queue_id = queue_id(c->queue);
    read_queue(c->queue, READ_AFTER_WAIT);
    queue_release(c->queue);
    watch_releasing(handle);
}

void queue_release_end(struct opencl_call *c) {
    read_queue(c->queue, READ_AFTER_WAIT);
    if (c->queue && !c->queue->references) pending_shrink_if_empty(c->queue);
}
