/* Gives commands their stamps, holds back those that cannot start yet, and waits for them. */
#include "tests/sim/sim.h"

enum { POLL_NS = 200000 }; /* while waiting for something that another thread must release */

static uint64_t later(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static bool in_order(cl_command_queue queue) {
    return !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

static bool is_profiled(cl_command_queue queue) {
    return queue->properties & CL_QUEUE_PROFILING_ENABLE;
}

static bool awaits_all(cl_command_queue queue, cl_command_type type, cl_uint wait_count) {
    bool is_fence = type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER;
    return in_order(queue) || (is_fence && !wait_count);
}

static uint64_t now_on(cl_command_queue queue) {
    return settings.mode == MODE_FAST ? queue->end_ns : clock_device_ns();
}

static inline bool can_start(cl_command_queue queue, const struct command *command,
                             bool behind_held, bool behind_barrier, cl_uint wait_count,
                             const cl_event *wait_list) {
    if (command->fault == FAULT_HANG || behind_barrier) return false;
    if (behind_held && awaits_all(queue, command->type, wait_count)) return false;
    for (cl_uint i = 0; i < wait_count; i++)
        if (wait_list[i]->state != EVENT_SUBMITTED) return false;
    return true;
}

/* Places a command on its queue's timeline. `event` may be NULL. */
__attribute__((always_inline)) static inline void
submit(cl_command_queue queue, const struct command *command, uint64_t now, cl_uint wait_count,
       const cl_event *wait_list, cl_event event) {
    cl_int error = command->fault == FAULT_FAIL ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
    uint64_t start =
        awaits_all(queue, command->type, wait_count) ? queue->end_ns : queue->barrier_ns;
    if (settings.profiling_gap_ns && is_profiled(queue))
        start = queue->end_ns + settings.profiling_gap_ns;
    start = later(start, now + settings.latency_ns);
    for (cl_uint i = 0; i < wait_count; i++) {
        start = later(start, wait_list[i]->end_ns);
        if (wait_list[i]->error) error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    start += command->stall_ns;
    uint64_t end = start + (error ? 0 : command->duration_ns);
    queue->end_ns = later(queue->end_ns, end);
    if (command->type == CL_COMMAND_BARRIER) queue->barrier_ns = end;
    if (!event) return;
    event->submit_ns = now;
    event->start_ns = start;
    event->end_ns = end;
    event->error = error;
    /* Publishes the stamps. Pairs with every load of the state. */
    atomic_store_explicit(&event->state, EVENT_SUBMITTED, memory_order_release);
}

/* The list of held commands takes a reference to the event and to those it waits for. */
static void hold(cl_event event, cl_uint wait_count, const cl_event *wait_list) {
    cl_command_queue queue = event->queue;
    event->state = settings.needs_flush ? EVENT_UNFLUSHED : EVENT_HELD;
    event->object.references++;
    event->next_held = NULL;
    event->wait_count = wait_count;
    event->wait_list = wait_count ? allocate(wait_count * sizeof(cl_event)) : NULL;
    for (cl_uint i = 0; i < wait_count; i++) {
        event->wait_list[i] = wait_list[i];
        wait_list[i]->object.references++;
    }
    queue->held_barriers += event->command.type == CL_COMMAND_BARRIER;
    *(queue->first_held ? &queue->last_held->next_held : &queue->first_held) = event;
    queue->last_held = event;
}

/* Moves the commands that can start from the queue's held list to `started`. */
static void submit_held(cl_command_queue queue, cl_event *started) {
    cl_event kept = NULL;
    for (cl_event *link = &queue->first_held, event; (event = *link);) {
        bool is_barrier = event->command.type == CL_COMMAND_BARRIER;
        if (event->state == EVENT_HELD &&
            can_start(queue, &event->command, kept, false, event->wait_count, event->wait_list)) {
            submit(queue, &event->command, now_on(queue), event->wait_count, event->wait_list,
                   event);
            queue->held_barriers -= is_barrier;
            *link = event->next_held;
            event->next_held = *started;
            *started = event;
            continue;
        }
        if (is_barrier || in_order(queue)) return;
        kept = event;
        link = &event->next_held;
    }
    queue->last_held = kept;
}

void schedule_held(void) {
    for (bool again = true; again;) {
        cl_event started = NULL;
        lock(&queues_lock);
        for (cl_command_queue queue = all_queues; queue; queue = queue->next_queue) {
            lock(&queue->shard->lock);
            submit_held(queue, &started);
            unlock(&queue->shard->lock);
        }
        unlock(&queues_lock);
        again = started;
        for (cl_event event; (event = started);) {
            started = event->next_held;
            for (cl_uint i = 0; i < event->wait_count; i++) event_release(event->wait_list[i]);
            free(event->wait_list);
            event_release(event);
        }
    }
}

void schedule_flush(cl_command_queue queue) {
    if (!settings.needs_flush) return;
    lock(&queue->shard->lock);
    for (cl_event event = queue->first_held; event; event = event->next_held)
        event->state = EVENT_HELD;
    unlock(&queue->shard->lock);
    schedule_held();
}

static void wait_until(cl_command_queue queue, uint64_t end_ns) {
    if (settings.mode == MODE_REAL) clock_wait_until(end_ns);
    if (settings.mode == MODE_LAZY) {
        uint64_t seen = queue->waited_ns;
        while (seen < end_ns && !atomic_compare_exchange_weak(&queue->waited_ns, &seen, end_ns))
            continue;
    }
    if (settings.callbacks_in_wait) callbacks_run_due();
}

void schedule_finish(cl_command_queue queue) {
    for (;; clock_sleep(POLL_NS)) {
        schedule_flush(queue);
        lock(&queue->shard->lock);
        bool held = queue->first_held;
        uint64_t end_ns = queue->end_ns;
        unlock(&queue->shard->lock);
        if (held) continue;
        wait_until(queue, end_ns);
        return;
    }
}

cl_int schedule_wait(cl_event event) {
    if (event->queue) schedule_flush(event->queue);
    while (event->state != EVENT_SUBMITTED) clock_sleep(POLL_NS);
    if (event->queue) wait_until(event->queue, event->end_ns);
    return event->error ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
}

static cl_int check_command(cl_command_queue queue, const struct command *command,
                            cl_uint wait_count, const cl_event *wait_list) {
    if (!is(queue, KIND_QUEUE) || queue->properties & CL_QUEUE_ON_DEVICE)
        return CL_INVALID_COMMAND_QUEUE;
    if (!wait_count != !wait_list) return CL_INVALID_EVENT_WAIT_LIST;
    for (cl_uint i = 0; i < wait_count; i++)
        if (!is(wait_list[i], KIND_EVENT)) return CL_INVALID_EVENT_WAIT_LIST;
    return command->fault == FAULT_REFUSE ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

static void count_command(const struct command *command, bool has_event) {
    counters.commands++;
    if (!command->kernel) return;
    command->kernel->launches++;
    command->kernel->with_event += has_event;
    command->kernel->total_ns += command->duration_ns;
}

cl_int enqueue(cl_command_queue queue, const struct command *command, bool blocking, WAITS) {
    cl_int status = check_command(queue, command, wait_count, wait_list);
    if (status) return status;
    uint64_t cost_ns = settings.launch_cost_ns + (event ? settings.event_cost_ns : 0);
    if (settings.profiling_cost_ns && is_profiled(queue)) cost_ns += settings.profiling_cost_ns;
    if (cost_ns) clock_spin(cost_ns);
    if (settings.stats_path) count_command(command, event);

    lock(&queue->shard->lock);
    uint64_t now = now_on(queue);
    bool starts = !settings.needs_flush && can_start(queue, command, queue->first_held,
                                                     queue->held_barriers, wait_count, wait_list);
    cl_event made = NULL;
    if (event || blocking || !starts) {
        made = event_new(queue);
        made->command = *command;
        made->queued_ns = now;
    }
    if (starts)
        submit(queue, command, now, wait_count, wait_list, made);
    else
        hold(made, wait_count, wait_list);
    unlock(&queue->shard->lock);

    if (blocking) status = schedule_wait(made);
    if (event && !status)
        *event = made;
    else if (made)
        event_release(made);
    return status;
}

cl_int enqueue_transfer(cl_command_queue queue, cl_command_type type, size_t bytes, bool blocking,
                        WAITS) {
    double ns = (double)settings.transfer_ns + (double)bytes / settings.bytes_per_ns;
    struct command command = {.type = type, .duration_ns = (uint64_t)(ns * settings.slowdown)};
    return enqueue(queue, &command, blocking, PASS_WAITS);
}

cl_int enqueue_map(cl_command_queue queue, cl_command_type type, cl_map_flags flags, size_t bytes,
                   bool blocking, WAITS) {
    if (flags & CL_MAP_WRITE_INVALIDATE_REGION) bytes = 0;
    return enqueue_transfer(queue, type, bytes, blocking, PASS_WAITS);
}
