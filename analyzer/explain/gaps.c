/* How long a gap in a device's work is, and how much of it a thread spent in calls.
 *
 * Lengths come from the device's own clock, so they add up exactly. The fitted times only say what
 * the host did meanwhile. */
#include "analyzer/explain/sweep.h"

enum {
    LEAST_STALL_NS = 500000, /* a device that has been idle takes up to a tenth of this to start */
};

/* Books the thread's latest call, which has ended by now, to each device that is idle. */
static void book_call(struct sweep *sweep, struct sweep_thread *thread, uint64_t now_ns) {
    uint32_t count = MIN(sweep->trace->device_count, MAX_FOLLOWED_DEVICES);
    for (uint32_t id = 0; id < count; id++) {
        const struct sweep_device *device = &sweep->devices[id];
        if (!device->commands || device->free_ns >= thread->return_ns) continue;
        uint64_t idle_ns = overlap_ns(thread->enter_ns, thread->return_ns, device->free_ns, now_ns);
        if (!idle_ns) continue;
        if (!thread->spent) thread->spent = g_new0(struct spent, count);
        struct spent *spent = &thread->spent[id];
        if (spent->commands != device->commands)
            *spent = (struct spent){.commands = device->commands};
        spent->cause_ns[thread->cause] += idle_ns;
        thread->booked_ns = MIN(thread->return_ns, now_ns);
    }
}

void gaps_call(struct sweep *sweep, const struct step *step, enum cause cause) {
    struct sweep_thread *thread = &sweep->threads[step->thread];
    book_call(sweep, thread, step->start_ns);
    thread->enter_ns = step->start_ns;
    thread->return_ns = step->end_ns;
    thread->cause = cause;
}

uint64_t gaps_split(const struct sweep *sweep, const struct step *step, struct gap gap,
                    uint64_t launch_ns, uint64_t cause_ns[CAUSE_LAUNCH]) {
    const struct sweep_thread *thread = &sweep->threads[step->thread];
    const struct sweep_device *device = sweep->sites[step->site].device;
    size_t id = (size_t)(device - sweep->devices);
    bool has_booked = thread->spent && id < MAX_FOLLOWED_DEVICES &&
                      thread->spent[id].commands == device->commands;
    for (int cause = 0; cause < CAUSE_LAUNCH; cause++)
        cause_ns[cause] = has_booked ? thread->spent[id].cause_ns[cause] : 0;
    /* A wait after the enqueue is for this very command, and does not delay it. */
    uint64_t to_ns = step->start_ns - MIN(gap.stall_ns, step->start_ns);
    if (thread->cause == CAUSE_WAIT) to_ns = MIN(to_ns, step->enter_ns);
    cause_ns[thread->cause] +=
        overlap_ns(thread->enter_ns, thread->return_ns, device->free_ns, to_ns);
    cause_ns[CAUSE_WAIT] = MIN(cause_ns[CAUSE_WAIT], gap.idle_ns - MIN(gap.idle_ns, launch_ns));
    uint64_t left_ns = gap.idle_ns;
    for (int cause = 0; cause < CAUSE_LAUNCH; cause++)
        cause_ns[cause] = take_ns(&left_ns, cause_ns[cause]);
    return gap.idle_ns - left_ns;
}

/* Moves the end of the device's work onto the clock that this command was stamped by, if the two
 * disagree by more than drift and a slow enqueue explain. */
static void follow_clock(struct sweep *sweep, const struct step *step,
                         struct sweep_device *device) {
    uint64_t host_gap_ns = step->start_ns - device->free_ns;
    uint64_t jump_ns = step->device_start_ns - device->device_free_ns - host_gap_ns;
    uint64_t allowed_ns = CLOCK_JUMP_NS + ((int64_t)host_gap_ns > 0 ? host_gap_ns / 64 : 0);
    if (jump_ns + allowed_ns <= 2 * allowed_ns) return;
    device->device_free_ns += jump_ns;
    sweep->explanation->run.clock_jumps++;
}

static uint64_t stall_of(struct sweep *sweep, const struct step *step, const struct site *site,
                         uint64_t gap_ns) {
    struct sweep_site *found = &sweep->sites[step->site];
    if (found->builds_seen == sweep->build_count + 1) return 0;
    found->builds_seen = sweep->build_count + 1;
    uint64_t stall_ns = MIN(step->submitted_for_ns, gap_ns);
    if (!site->kernel || !compiles_is_first_launch(sweep, site) || stall_ns < LEAST_STALL_NS)
        return 0;
    if (step->selected) {
        sweep->loop.warming_up |= !found->figures.stall_ns;
        found->figures.stall_ns += stall_ns;
        found->stall_thread = step->thread;
    }
    return stall_ns;
}

struct gap gaps_measure(struct sweep *sweep, const struct step *step) {
    struct sweep_device *device = sweep->sites[step->site].device;
    if (device->commands)
        follow_clock(sweep, step, device);
    else
        device->device_free_ns = step->device_start_ns - step->submitted_for_ns;
    int64_t ahead_ns = (int64_t)(step->device_start_ns - device->device_free_ns);
    uint64_t gap_ns = ahead_ns > 0 ? (uint64_t)ahead_ns : 0;
    struct gap gap = {.stall_ns = stall_of(sweep, step, sweep->sites[step->site].site, gap_ns)};
    device->figures.stall_ns += gap.stall_ns;

    /* Before its first command, or while nothing was recorded, a device has no work to miss. */
    if (device->commands && device->interruptions == sweep->interruptions) {
        if (device->has_untimed)
            device->figures.unknown_ns += gap_ns - gap.stall_ns;
        else
            gap.idle_ns = gap_ns - gap.stall_ns;
    }
    device->has_untimed &= step->enter_ns <= device->untimed_ns;
    device->interruptions = sweep->interruptions;

    int64_t further_ns = (int64_t)((uint64_t)ahead_ns + step->duration_ns);
    if (further_ns >= 0) {
        device->figures.busy_ns += (uint64_t)further_ns - gap_ns;
        device->device_free_ns = step->device_start_ns + step->duration_ns;
    }
    return gap;
}
