/* Charges each wait to the commands that it waited for: those of its queue that were enqueued
 * before it and ended during it. Each gets the time up to its end, and the last one also the time
 * that the host took to wake. */
#include "analyzer/explain/sweep.h"

enum { FEW_COMMANDS = 4 };

void waits_charge(struct sweep *sweep, const struct open_wait *wait, uint64_t length_ns) {
    struct sweep_site *command = &sweep->sites[wait->last_site];
    if (!wait->site || !length_ns) return;
    if (command->waited && command->waited->wait == wait->site) {
        command->waited->total_ns += length_ns;
        return;
    }
    struct wait_blame blame = {wait->site, command->site, length_ns};
    explanation_add_wait(sweep->explanation, &blame);
    command->waited = g_hash_table_lookup(sweep->explanation->wait_index, &blame);
}

static void close_wait(struct sweep *sweep, struct open_wait *wait) {
    if (!wait->last_site) {
        wait->last_queue = wait->queue ?: sweep->last_queue;
        wait->last_site = sweep->queues[wait->last_queue].last_site;
    }
    waits_charge(sweep, wait, wait->end_ns - wait->charged_ns);

    struct sweep_queue *queue = &sweep->queues[wait->last_queue];
    const struct trace_site *last = &sweep->trace->sites[wait->last_site];
    struct sweep_device *device = &sweep->devices[last->device_id];
    /* A blocking read is a wait, for itself and for what came before it. */
    bool is_read = wait->site && wait->site->op == OP_READ;
    bool is_lone = is_read ? queue->unwaited > 1 && queue->unwaited <= 1 + FEW_COMMANDS
                           : queue->unwaited == 1 && last->site && last->site->kernel;
    if (wait->site && is_lone && device->free_ns <= wait->end_ns) {
        sweep->sites[wait->site_id].figures.lone_waits++;
        device->lone_wait = wait->site_id;
    }
    queue->unwaited = 0;
}

static void offer_running(struct sweep *sweep, struct open_wait *wait, uint32_t device_id) {
    const struct sweep_device *device = &sweep->devices[device_id];
    for (uint32_t i = 0; i < device->running_count; i++)
        waits_offer(sweep, wait, &device->running[i]);
}

void waits_open(struct sweep *sweep, const struct step *step) {
    struct open_wait *wait = &sweep->waits[sweep->wait_count];
    *wait = (struct open_wait){.start_ns = step->start_ns,
                               .end_ns = step->end_ns,
                               .site_id = step->site,
                               .queue = step->queue,
                               .site = step->selected ? sweep->sites[step->site].site : NULL,
                               .charged_ns = step->start_ns};
    sweep->next_return_ns = MIN(sweep->next_return_ns, step->end_ns);
    if (step->queue)
        offer_running(sweep, wait, sweep->trace->queues[step->queue].device_id);
    else
        for (uint32_t id = 0; id < MIN(sweep->trace->device_count, MAX_FOLLOWED_DEVICES); id++)
            offer_running(sweep, wait, id);
    if (sweep->wait_count < MAX_OPEN_WAITS)
        sweep->wait_count++;
    else
        close_wait(sweep, wait);
}

void waits_close_until(struct sweep *sweep, uint64_t time_ns) {
    sweep->next_return_ns = UINT64_MAX;
    for (uint32_t i = 0; i < sweep->wait_count;) {
        if (sweep->waits[i].end_ns > time_ns) {
            sweep->next_return_ns = MIN(sweep->next_return_ns, sweep->waits[i].end_ns);
            i++;
            continue;
        }
        close_wait(sweep, &sweep->waits[i]);
        if (i != --sweep->wait_count) sweep->waits[i] = sweep->waits[sweep->wait_count];
    }
}
