#include "preload/opencl/enqueue.h"

/* The site decides on the event, so here the sizes are read before the driver has checked them. */
void launch_choose_timing(struct opencl_call *c, struct ndrange range) {
    if (c->command.record.state == COMMAND_UNTIMED || !c->call.site.kernel) return;
    struct site_record key = c->call.site;
    set_work_size(&key, range);
    const struct site *site = site_find(&key);
    if (!site) site = site_find(&c->call.site); /* for sizes that are no longer kept apart */
    if (!site) return;
    if (sampling_needs_durations(site)) read_queue(c->queue, READ_BY_ENQUEUE);
    c->command.record.state =
        sampling_choose(c->call.thread, site, &c->queue->timing_cost, &c->command.record.odds);
}

static void describe_site(struct site_record *site, void *context) {
    const struct opencl_call *c = context;
    if (c->kernel && c->queue) kernel_describe(c->next, c->kernel, c->queue->device_handle, site);
}

/* Leaves the tracer with one reference to the event, in the queue's list, or with none. */
static bool keep_pending(struct opencl_call *c) {
    struct command *command = &c->command;
    if (command->record.state == COMMAND_UNTIMED || !(command->event = *c->event)) return false;
    if (c->event != &command->event && NEXT(c->next, clRetainEvent)(command->event) != CL_SUCCESS)
        return false;
    if (command->site && pending_add(c->queue, command)) return true;
    NEXT(c->next, clReleaseEvent)(command->event);
    return false;
}

/* For a command that has not gone into the list. */
static void settle_number(struct opencl_call *c, bool accepted) {
    struct enqueued *command = &c->command.record;
    if (!c->queue) return;
    if (accepted && !command->number) command->number = pending_take_number(&c->queue->pending);
    if (!accepted && command->number) {
        pending_give_back_number(&c->queue->pending, command->number);
        command->number = 0;
    }
}

static void adopt_queue(struct opencl_call *c) {
    if (c->call.site.blocking && watch_saw_release(c->queue_handle)) return;
    c->queue = queues_adopt(c->next, c->queue_handle);
    if (c->queue) c->call.site.device = c->queue->device.id;
}

/* What the driver does for this command only because the tracer is there. */
static void add_driver_cost(const struct opencl_call *c, uint64_t weight) {
    const struct device *device = &c->queue->device;
    struct thread *thread = c->call.thread;
    bool is_own_event = c->event == &c->command.event;
    uint64_t flag_ns = c->event && !is_own_event ? device->flag_with_event_ns : device->flag_ns;
    if (c->queue->profiling_hidden) counter_add(&thread->flags_ns, weight * flag_ns);
    if (is_own_event) counter_add(&thread->events_ns, weight * device->event_ns);
}

static void record_command(struct opencl_call *c, cl_int status) {
    struct call *call = &c->call;
    struct enqueued *command = &c->command.record;
    bool accepted = status == CL_SUCCESS;
    if (!accepted) call->site.kernel = call->site.buffer = call->site.source_buffer = 0;
    if (!c->queue && accepted) adopt_queue(c);
    struct site *site = c->command.site = call_site(call, describe_site, c);
    command->site = site ? site->id : 0;
    command->queue = queue_id(c->queue);
    command->enter_ticks = call->enter_ticks;
    command->return_ticks = call->return_ticks;
    command->thread = call->thread->id;
    if (!accepted || !keep_pending(c)) {
        settle_number(c, accepted);
        command->state = accepted ? COMMAND_UNTIMED : COMMAND_REFUSED;
        if (site) call_record_command(command, status, NULL);
    }
    if (tracer.settings.overhead_permille && site && accepted)
        sampling_note_enqueue(call, site, command->state);
}

static void end_blocking(struct opencl_call *c, cl_int status) {
    struct queue *queue = c->queue;
    if (queue && status == CL_SUCCESS && !queue->out_of_order)
        pending_set_over(&queue->pending, c->command.record.number);
    read_queue(queue, READ_AFTER_WAIT);
}

void enqueue_end(struct opencl_call *c, cl_int status) {
    bool blocking = c->call.site.blocking;
    if (blocking && c->queue) c->queue->pending.waiters--;
    if (c->call.recorded)
        record_command(c, status);
    else /* it keeps its place in the queue, so that a reader can see that it is missing */
        settle_number(c, status == CL_SUCCESS);
    if (c->event && c->event != &c->command.event && status == CL_SUCCESS)
        events_name(*c->event, queue_id(c->queue), c->command.record.number);
    /* Under a budget too few commands have an event for a sample of the calls to count them. */
    uint64_t weight = tracer.settings.overhead_permille ? 1 : c->call.cost_weight;
    if (weight && c->queue && status == CL_SUCCESS) add_driver_cost(c, weight);
    if (blocking) end_blocking(c, status);
    c->call.thread->last_work_ticks = c->call.return_ticks;
}
