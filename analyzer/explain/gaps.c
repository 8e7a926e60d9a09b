#include "analyzer/explain/gaps.h"

#include "analyzer/explain/stalls.h"

enum { LOOP_OVERHEAD_NS = 50000 }; /* host time after a wait that is a loop's own, and not work */

/* The thread's previous call has ended by now, and counts for each device that was idle in it. */
void gaps_call(struct sweep *sweep, const struct event *event, enum cause cause) {
    struct sweep_thread *thread = &sweep->threads[event->thread];
    for (uint32_t i = 0; i < sweep->followed_count; i++) {
        const struct sweep_device *device = sweep->followed[i];
        uint64_t idle_ns =
            overlap_ns(thread->enter_ns, thread->return_ns, device->free_ns, event->start_ns);
        if (!idle_ns) continue;
        if (!thread->calls)
            thread->calls =
                g_new0(struct gap_calls, MIN(sweep->trace->device_count, MAX_FOLLOWED_DEVICES));
        struct gap_calls *calls = &thread->calls[device->id];
        if (calls->commands != device->commands)
            *calls = (struct gap_calls){.commands = device->commands};
        calls->cause_ns[thread->cause] += idle_ns;
    }
    thread->enter_ns = event->start_ns;
    thread->return_ns = event->end_ns;
    thread->cause = cause;
}

struct gap gaps_measure(struct sweep *sweep, const struct event *event) {
    const struct stamps *stamps = &event->record.command.stamps;
    struct sweep_device *device = sweep->sites[event->site_id].device;
    if (!device->commands) {
        device->device_free_ns = stamps->submit_ns;
        if (device->id < MAX_FOLLOWED_DEVICES) sweep->followed[sweep->followed_count++] = device;
    }
    uint64_t gap_ns = MAX((int64_t)(stamps->start_ns - device->device_free_ns), 0);
    struct gap gap = {.stall_ns = stalls_measure(sweep, event, gap_ns)};
    device->figures.stall_ns += gap.stall_ns;

    /* Before its first command, or while nothing was recorded, a device has no work to miss. */
    if (device->commands && device->interruptions == sweep->interruptions) {
        if (device->has_untimed)
            device->figures.unknown_ns += gap_ns - gap.stall_ns;
        else
            gap.idle_ns = gap_ns - gap.stall_ns;
    }
    device->has_untimed &= event->record.command.enter_ns <= device->untimed_ns;
    device->interruptions = sweep->interruptions;

    int64_t further_ns = (int64_t)(stamps->end_ns - device->device_free_ns);
    if (further_ns >= 0) {
        device->figures.busy_ns += (uint64_t)further_ns - gap_ns;
        device->device_free_ns = stamps->end_ns;
    }
    return gap;
}

/* Takes what the command's thread spent in calls from the gap. A wait has no part in `launch_ns`.
 */
static struct idle blame_calls(struct sweep *sweep, const struct event *event, struct gap gap,
                               uint64_t launch_ns) {
    const struct sweep_thread *thread = &sweep->threads[event->thread];
    struct sweep_site *found = &sweep->sites[event->site_id];
    const struct sweep_device *device = found->device;
    struct gap_calls calls = {0};
    if (thread->calls && device->id < MAX_FOLLOWED_DEVICES &&
        thread->calls[device->id].commands == device->commands)
        calls = thread->calls[device->id];
    /* A wait after the enqueue is for this very command, and does not delay it. */
    uint64_t *cause_ns = calls.cause_ns,
             to_ns = event->start_ns - MIN(gap.stall_ns, event->start_ns);
    if (thread->cause == CAUSE_WAIT) to_ns = MIN(to_ns, event->record.command.enter_ns);
    cause_ns[thread->cause] +=
        overlap_ns(thread->enter_ns, thread->return_ns, device->free_ns, to_ns);
    cause_ns[CAUSE_WAIT] = MIN(cause_ns[CAUSE_WAIT], gap.idle_ns - MIN(gap.idle_ns, launch_ns));
    uint64_t left_ns = gap.idle_ns;
    for (int cause = 0; cause < CAUSE_LAUNCH; cause++) {
        if (!cause_ns[cause]) continue;
        cause_ns[cause] = take_ns(&left_ns, cause_ns[cause]);
        if (event->selected) found->figures.idle_ns[cause] += cause_ns[cause];
    }
    /* A thread that seems to run its own code during another's build is most likely waiting for it.
     */
    uint64_t builds_ns = sweep->breakdown.part_ns[PART_BUILD] - device->builds_ns;
    take_ns(&builds_ns, cause_ns[CAUSE_BUILD]);
    builds_ns = take_ns(&left_ns, MIN(builds_ns, left_ns - MIN(left_ns, launch_ns)));
    if (event->selected) found->figures.idle_ns[CAUSE_BUILD] += builds_ns;
    return (struct idle){.own_ns = left_ns, .wait_ns = cause_ns[CAUSE_WAIT]};
}

struct idle gaps_blame(struct sweep *sweep, const struct event *event, struct gap gap) {
    struct sweep_device *device = sweep->sites[event->site_id].device;
    struct site_figures *figures = &sweep->sites[event->site_id].figures;
    uint64_t enter_ns = event->record.command.enter_ns, launch_ns = gap.idle_ns;
    bool enqueued_in_gap = enter_ns > device->free_ns;
    if (enqueued_in_gap)
        launch_ns = overlap_ns(enter_ns, UINT64_MAX, 0, event->start_ns - gap.stall_ns);
    struct idle idle = blame_calls(sweep, event, gap, launch_ns);
    idle.launch_ns = take_ns(&idle.own_ns, launch_ns);
    device->figures.idle_ns += gap.idle_ns;
    if (!event->selected) return idle;

    uint64_t enqueued_ns = sweep->threads[event->thread].enqueued_ns;
    uint64_t late_ns = take_ns(&idle.own_ns, overlap_ns(device->free_ns, enqueued_ns, 0, enter_ns));
    idle.wait_ns += late_ns;
    figures->gaps++;
    figures->idle_ns[CAUSE_LAUNCH] += idle.launch_ns + late_ns;
    figures->idle_ns[CAUSE_OWN] += idle.own_ns;
    figures->longest_own_ns = MAX(figures->longest_own_ns, idle.own_ns);
    if (device->lone_wait) {
        uint64_t hidden_ns = MIN(device->last_duration_ns, LOOP_OVERHEAD_NS);
        uint64_t cost_ns = idle.wait_ns + idle.launch_ns + MIN(idle.own_ns, hidden_ns);
        device->lone_wait->lone_wait_ns += cost_ns;
        figures->after_lone_wait_ns += cost_ns;
    }
    return idle;
}
