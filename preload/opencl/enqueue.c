#include "preload/opencl/enqueue.h"

#include "preload/opencl/kernels.h"
#include "preload/opencl/sampling.h"

static void describe(struct site_record *site, void *context) {
    const struct enqueue *e = context;
    if (e->kernel && e->queue) kernel_describe(e->route, e->kernel, e->queue->device, site);
}

/* Leaves the tracer with one reference to the event, in the queue's list, or with none. */
static bool hold(struct enqueue *e, struct command *command) {
    if (e->state == COMMAND_UNTIMED || !e->event || !(command->event = *e->event)) return false;
    if (e->event != &e->own_event && NEXT(e->route, clRetainEvent)(command->event) != CL_SUCCESS)
        return false;
    if (command->site && pending_add(&e->queue->pending, command)) return true;
    NEXT(e->route, clReleaseEvent)(command->event);
    return false;
}

static void record(struct enqueue *e, cl_int status) {
    struct call *call = &e->call;
    if (!e->queue && status == CL_SUCCESS && (e->queue = queues_adopt(e->route, e->handle)))
        call->site.device = e->queue->device_id;
    uint32_t queue = queue_id(e->queue);
    struct command command = {.site = site_get(&call->site, describe, e),
                              .enter_ticks = call->enter_ticks,
                              .return_ticks = call->return_ticks,
                              .bytes = e->bytes,
                              .thread = call->thread->id,
                              .state = e->state};
    if (status != CL_SUCCESS || !hold(e, &command)) {
        command.state = status == CL_SUCCESS ? COMMAND_UNTIMED : COMMAND_REFUSED;
        if (command.site) command_record(&command, queue, status, NULL);
    }
    if (tracer.settings.overhead_permille && command.site && status == CL_SUCCESS)
        sampling_note_enqueue(call->thread, &command);
}

void enqueue_end(struct enqueue *e, cl_int status) {
    if (e->call.recorded) record(e, status);
    if (e->call.site.blocking && e->queue) pending_read(e->queue, READ_AFTER_WAIT);
    e->call.thread->worked_until_ticks = e->call.return_ticks;
    call_end(&e->call);
}
