#include "analyzer/explain/waits.h"

enum { FEW_COMMANDS = 4 };

/* Generous figures for what a device takes to start a command, and a host to wake. */
enum { START_NS = 20000, WAKE_NS = 200000 };

/* Charges the time up to then to the wait's last command so far. */
static void charge(struct sweep *sweep, struct open_wait *wait, uint64_t until_ns) {
    uint64_t length_ns = until_ns - wait->charged_ns;
    wait->charged_ns = until_ns;
    if (!wait->site || !length_ns) return;
    struct sweep_site *command = &sweep->sites[wait->last_site];
    if (!command->waited || command->waited->wait != wait->site)
        command->waited = explanation_wait(sweep->explanation, wait->site, command->site);
    command->waited->total_ns += length_ns;
}

static void charge_if_covered(struct sweep *sweep, struct open_wait *wait,
                              const struct running *command) {
    if (command->end_ns < wait->charged_ns || command->end_ns > wait->end_ns ||
        command->enter_ns > wait->start_ns || (wait->queue != command->queue && wait->queue))
        return;
    wait->last_site = command->site;
    wait->last_queue = command->queue;
    charge(sweep, wait, command->end_ns);
}

static void charge_running(struct sweep *sweep, struct open_wait *wait,
                           const struct sweep_device *device) {
    for (uint32_t i = 0; i < device->running_count; i++)
        charge_if_covered(sweep, wait, &device->running[i]);
}

void waits_note_command(struct sweep *sweep, const struct event *event,
                        struct sweep_device *device) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < device->running_count; i++)
        if (device->running[i].end_ns > event->start_ns && kept + 1 < MAX_RUNNING)
            device->running[kept++] = device->running[i];
    device->running_count = kept + 1;
    device->running[kept] = (struct running){event->end_ns, event->record.command.enter_ns,
                                             event->site_id, event->queue};
    for (uint32_t i = 0; i < sweep->wait_count; i++)
        charge_if_covered(sweep, &sweep->waits[i], &device->running[kept]);
}

/* While no timed command runs, the breakdown counts a wait as PART_LAUNCH. */
static void count_untimed(struct sweep *sweep, const struct open_wait *wait, uint64_t untimed) {
    uint64_t counted_ns = sweep->breakdown.part_ns[PART_LAUNCH];
    take_ns(&counted_ns, wait->launch_before_ns);
    uint64_t left_ns = MIN(counted_ns, wait->end_ns - wait->start_ns);
    take_ns(&left_ns, WAKE_NS + untimed * START_NS);
    sweep->explanation->run.untimed_wait_ns += left_ns;
}

static void close_wait(struct sweep *sweep, struct open_wait *wait) {
    if (!wait->last_site) {
        wait->last_queue = wait->queue ?: sweep->last_queue;
        wait->last_site = sweep->queues[wait->last_queue].last_site;
    }
    charge(sweep, wait, wait->end_ns);

    struct sweep_queue *queue = &sweep->queues[wait->last_queue];
    const struct sweep_site *last = &sweep->sites[wait->last_site];
    uint64_t unwaited = queue->unwaited;
    if (queue->untimed) count_untimed(sweep, wait, queue->untimed);
    queue->unwaited = queue->untimed = 0;
    if (!wait->site) return;
    /* A blocking read is a wait, for itself and for what came before it. */
    bool is_lone = wait->site->op == OP_READ ? unwaited > 1 && unwaited <= 1 + FEW_COMMANDS
                                             : unwaited == 1 && last->site && last->site->kernel;
    if (is_lone && last->device->free_ns <= wait->end_ns) {
        last->device->lone_wait = &sweep->sites[wait->site_id].figures;
        last->device->lone_wait->lone_waits++;
    }
}

void waits_open(struct sweep *sweep, const struct event *event) {
    struct open_wait *wait = &sweep->waits[sweep->wait_count];
    *wait = (struct open_wait){.start_ns = event->start_ns,
                               .end_ns = event->end_ns,
                               .site_id = event->site_id,
                               .queue = event->queue,
                               .site = event->selected ? event->site : NULL,
                               .charged_ns = event->start_ns,
                               .launch_before_ns = sweep->breakdown.part_ns[PART_LAUNCH]};
    sweep->next_return_ns = MIN(sweep->next_return_ns, event->end_ns);
    if (event->queue)
        charge_running(sweep, wait, sweep->queues[event->queue].device);
    else
        for (uint32_t id = 0; id < MIN(sweep->trace->device_count, MAX_FOLLOWED_DEVICES); id++)
            charge_running(sweep, wait, &sweep->devices[id]);
    if (sweep->wait_count < MAX_OPEN_WAITS)
        sweep->wait_count++;
    else
        close_wait(sweep, wait);
}

void waits_close_until(struct sweep *sweep, uint64_t time_ns) {
    if (time_ns < sweep->next_return_ns) return;
    sweep->next_return_ns = UINT64_MAX;
    for (uint32_t i = 0; i < sweep->wait_count;) {
        struct open_wait *wait = &sweep->waits[i];
        if (wait->end_ns > time_ns) {
            sweep->next_return_ns = MIN(sweep->next_return_ns, wait->end_ns);
            i++;
        } else {
            close_wait(sweep, wait);
            *wait = sweep->waits[--sweep->wait_count];
        }
    }
}
