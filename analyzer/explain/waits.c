#include "analyzer/explain/waits.h"

enum { FEW_COMMANDS = 4 };

/* Generous figures for what a device takes to start a command, and a host to wake. */
enum { START_NS = 20000, WAKE_NS = 200000 };

/* While no timed command runs, the breakdown counts a wait as PART_LAUNCH. */
static void count_untimed(struct sweep *sweep, const struct open_wait *wait, uint64_t untimed) {
    uint64_t counted_ns = sweep->breakdown.part_ns[PART_LAUNCH];
    take_ns(&counted_ns, wait->launch_before_ns);
    uint64_t left_ns = MIN(counted_ns, wait->end_ns - wait->start_ns);
    take_ns(&left_ns, WAKE_NS + untimed * START_NS);
    sweep->explanation->run.untimed_wait_ns += left_ns;
}

static void close_wait(struct sweep *sweep, const struct open_wait *wait) {
    struct sweep_queue *queue = &sweep->queues[wait->queue ?: sweep->last_queue];
    const struct sweep_site *last = &sweep->sites[queue->last_site];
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
                               .launch_before_ns = sweep->breakdown.part_ns[PART_LAUNCH]};
    sweep->next_return_ns = MIN(sweep->next_return_ns, event->end_ns);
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
