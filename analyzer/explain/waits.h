/* Charges each wait to the commands that it waited for: those of its queue that were enqueued
 * before it and ended during it. Each gets the time up to its end, and the last one also the time
 * that the host took to wake. Inline, since a program may wait after every command. */
#ifndef CLPROF_ANALYZER_EXPLAIN_WAITS_H
#define CLPROF_ANALYZER_EXPLAIN_WAITS_H

#include "analyzer/explain/sweep.h"
#include "format/inline.h"

enum { FEW_COMMANDS = 4 };

/* The unusual parts of the functions below. */
void waits_charge_anew(struct sweep *sweep, const struct open_wait *wait, uint64_t length_ns);
void waits_offer_all_devices(struct sweep *sweep, struct open_wait *wait);
void waits_close_untimed(struct sweep *sweep, const struct open_wait *wait);
void waits_close_at_once(struct sweep *sweep, struct open_wait *wait);

/* To the wait's last command so far. */
static inline void waits_charge(struct sweep *sweep, const struct open_wait *wait,
                                uint64_t length_ns) {
    struct wait_blame *recent = sweep->sites[wait->last_site].waited;
    if (G_LIKELY(recent && recent->wait == wait->site))
        recent->total_ns += length_ns;
    else
        waits_charge_anew(sweep, wait, length_ns);
}

/* Charges the command, if the wait is for it. */
ALWAYS_INLINE void waits_offer(struct sweep *sweep, struct open_wait *wait,
                               const struct running *command) {
    if (command->end_ns < wait->charged_ns || command->end_ns > wait->end_ns ||
        command->enter_ns > wait->start_ns || (wait->queue != command->queue && wait->queue))
        return;
    uint64_t length_ns = command->end_ns - wait->charged_ns;
    wait->last_site = command->site;
    wait->last_queue = command->queue;
    wait->charged_ns = command->end_ns;
    waits_charge(sweep, wait, length_ns);
}

ALWAYS_INLINE void waits_offer_running(struct sweep *sweep, struct open_wait *wait,
                                       const struct sweep_device *device) {
    if (device->free_ns < wait->start_ns) return;
    for (uint32_t i = 0; i < device->running_count; i++)
        waits_offer(sweep, wait, &device->running[i]);
}

ALWAYS_INLINE void waits_open(struct sweep *sweep, const struct step *step) {
    struct open_wait *wait = &sweep->waits[sweep->wait_count];
    *wait = (struct open_wait){.start_ns = step->start_ns,
                               .end_ns = step->end_ns,
                               .site_id = step->site,
                               .queue = step->queue,
                               .site = step->selected ? sweep->sites[step->site].site : NULL,
                               .charged_ns = step->start_ns,
                               .launch_before_ns = sweep->ledger.part_ns[PART_LAUNCH]};
    sweep->next_return_ns = MIN(sweep->next_return_ns, step->end_ns);
    if (step->queue)
        waits_offer_running(sweep, wait, sweep->queues[step->queue].device);
    else
        waits_offer_all_devices(sweep, wait);
    if (G_LIKELY(sweep->wait_count < MAX_OPEN_WAITS))
        sweep->wait_count++;
    else
        waits_close_at_once(sweep, wait);
}

ALWAYS_INLINE void waits_close(struct sweep *sweep, struct open_wait *wait) {
    if (!wait->last_site) {
        wait->last_queue = wait->queue ?: sweep->last_queue;
        wait->last_site = sweep->queues[wait->last_queue].last_site;
    }
    waits_charge(sweep, wait, wait->end_ns - wait->charged_ns);

    struct sweep_queue *queue = &sweep->queues[wait->last_queue];
    const struct sweep_site *last = &sweep->sites[wait->last_site];
    uint64_t unwaited = queue->unwaited;
    queue->unwaited = 0;
    if (G_UNLIKELY(queue->untimed)) waits_close_untimed(sweep, wait);
    if (!wait->site) return;
    /* A blocking read is a wait, for itself and for what came before it. */
    bool is_lone = wait->site->op == OP_READ ? unwaited > 1 && unwaited <= 1 + FEW_COMMANDS
                                             : unwaited == 1 && last->site && last->site->kernel;
    if (is_lone && last->device->free_ns <= wait->end_ns) {
        last->device->lone_wait = &sweep->sites[wait->site_id].figures;
        last->device->lone_wait->lone_waits++;
    }
}

/* Closes the waits that have returned by then. */
ALWAYS_INLINE void waits_close_until(struct sweep *sweep, uint64_t time_ns) {
    uint64_t next_return_ns = UINT64_MAX;
    for (struct open_wait *wait = sweep->waits, *end = wait + sweep->wait_count; wait < end;) {
        if (wait->end_ns > time_ns) {
            next_return_ns = MIN(next_return_ns, wait->end_ns);
            wait++;
            continue;
        }
        waits_close(sweep, wait);
        sweep->wait_count--;
        if (wait != --end) *wait = *end;
    }
    sweep->next_return_ns = next_return_ns;
}

#endif
