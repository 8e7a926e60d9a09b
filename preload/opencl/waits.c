#include "preload/opencl/waits.h"

#include "preload/opencl/pending.h"

static void note_wait(struct call *wait, struct queue *queue) {
    wait->thread->last_work_ticks = wait->return_ticks;
    if (queue) wait->site.device = queue->device.id;
}

void waited_for_queue(struct opencl_call *c, struct queue *queue) {
    pending_read(queue, READ_AFTER_WAIT);
    note_wait(&c->call, queue);
    c->queue_id = queue_id(queue);
}

/* The record names a queue only if the events have just one. */
void waited_for_events(struct opencl_call *c, cl_int status, cl_uint count,
                       const cl_event *events) {
    bool valid = status == CL_SUCCESS || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    struct queue *last = NULL;
    bool several = false;
    for (cl_uint i = 0; valid && i < count; i++) {
        struct queue *queue = queue_of_event(c->next, events[i]);
        if (!queue || queue == last) continue;
        pending_read(queue, READ_AFTER_WAIT);
        several |= last != NULL;
        last = queue;
    }
    note_wait(&c->call, several ? NULL : last);
    c->queue_id = several ? 0 : queue_id(last);
}

void polled_event(struct opencl_call *c, struct function *function, cl_event event,
                  const void *status_at) {
    cl_int status;
    memcpy(&status, status_at, sizeof status);
    struct call wait;
    uint64_t queries = call_note_poll(&c->call, function, event, status <= CL_COMPLETE, &wait);
    if (!queries) return;
    struct queue *queue = queue_of_event(c->next, event);
    pending_read(queue, READ_AFTER_WAIT);
    note_wait(&wait, queue);
    call_record(&wait, queue_id(queue), CL_SUCCESS, queries);
}
