/* Charges each wait to the commands that it waited for: those of its queue that were enqueued
 * before it and ended during it. Each gets the time up to its end, and the last one also the time
 * that the host took to wake. */
#include "analyzer/explain/sweep.h"

static void charge(struct sweep *sweep, struct open_wait *wait, uint64_t until_ns) {
    uint64_t length_ns = until_ns - wait->charged_ns;
    wait->charged_ns = until_ns;
    if (!wait->step.selected || !length_ns) return;
    struct wait_blame blame = {sweep->trace->sites[wait->step.site].site,
                               sweep->trace->sites[wait->last_site].site, length_ns};
    struct wait_blame **recent = &sweep->sites[wait->last_site].waited;
    if (*recent && (*recent)->wait == blame.wait) {
        (*recent)->total_ns += length_ns;
        return;
    }
    explanation_add_wait(sweep->explanation, &blame);
    *recent = g_hash_table_lookup(sweep->explanation->wait_index, &blame);
}

static inline void offer(struct sweep *sweep, struct open_wait *wait,
                         const struct running *command) {
    if ((wait->step.queue && wait->step.queue != command->queue) ||
        command->enter_ns > wait->step.start_ns || command->end_ns > wait->step.end_ns ||
        command->end_ns < wait->charged_ns)
        return;
    wait->last_site = command->site;
    wait->last_queue = command->queue;
    charge(sweep, wait, command->end_ns);
}

void waits_command(struct sweep *sweep, const struct running *command) {
    for (uint32_t i = 0; i < sweep->wait_count; i++) offer(sweep, &sweep->waits[i], command);
}

static void close_wait(struct sweep *sweep, struct open_wait *wait) {
    if (!wait->last_site) {
        wait->last_queue = wait->step.queue ?: sweep->last_queue;
        wait->last_site = sweep->queues[wait->last_queue].last_site;
    }
    charge(sweep, wait, wait->step.end_ns);

    struct sweep_queue *queue = &sweep->queues[wait->last_queue];
    const struct trace_site *last = &sweep->trace->sites[wait->last_site];
    struct sweep_device *device = &sweep->devices[last->device_id];
    if (wait->step.selected && queue->unwaited == 1 && last->site && last->site->kernel &&
        device->free_ns <= wait->step.end_ns) {
        sweep->sites[wait->step.site].figures.lone_waits++;
        device->lone_wait = wait->step.site;
    }
    queue->unwaited = 0;
}

static void offer_running(struct sweep *sweep, struct open_wait *wait, uint32_t device_id) {
    const struct sweep_device *device = &sweep->devices[device_id];
    for (uint32_t i = 0; i < device->running_count; i++) offer(sweep, wait, &device->running[i]);
}

void waits_open(struct sweep *sweep, const struct step *step) {
    struct open_wait wait = {.step = *step, .charged_ns = step->start_ns};
    if (step->queue)
        offer_running(sweep, &wait, sweep->trace->queues[step->queue].device_id);
    else
        for (uint32_t id = 0; id < MIN(sweep->trace->device_count, MAX_FOLLOWED_DEVICES); id++)
            offer_running(sweep, &wait, id);
    if (sweep->wait_count < MAX_OPEN_WAITS)
        sweep->waits[sweep->wait_count++] = wait;
    else
        close_wait(sweep, &wait);
}

void waits_close_until(struct sweep *sweep, uint64_t time_ns) {
    for (uint32_t i = 0; i < sweep->wait_count;) {
        if (sweep->waits[i].step.end_ns > time_ns) {
            i++;
            continue;
        }
        close_wait(sweep, &sweep->waits[i]);
        if (i != --sweep->wait_count) sweep->waits[i] = sweep->waits[sweep->wait_count];
    }
}
