#include "analyzer/explain/gaps.h"

enum {
    LEAST_STALL_NS = 500000, /* a device that has been idle takes up to a tenth of this to start */
};

struct spent *gaps_new_spent(const struct sweep *sweep) {
    return g_new0(struct spent, MIN(sweep->trace->device_count, MAX_FOLLOWED_DEVICES));
}

struct calls gaps_blame_any_calls(struct sweep *sweep, const struct step *step, struct gap gap,
                                  uint64_t launch_ns) {
    const struct sweep_thread *thread = &sweep->threads[step->thread];
    struct sweep_site *found = &sweep->sites[step->site];
    const struct sweep_device *device = found->device;
    const struct spent *spent = gaps_spent(thread, device);
    uint64_t cause_ns[CAUSE_LAUNCH] = {0};
    if (spent) memcpy(cause_ns, spent->cause_ns, sizeof cause_ns);
    /* A wait after the enqueue is for this very command, and does not delay it. */
    uint64_t to_ns = step->start_ns - MIN(gap.stall_ns, step->start_ns);
    if (thread->cause == CAUSE_WAIT) to_ns = MIN(to_ns, step->enter_ns);
    cause_ns[thread->cause] +=
        overlap_ns(thread->enter_ns, thread->return_ns, device->free_ns, to_ns);
    cause_ns[CAUSE_WAIT] = MIN(cause_ns[CAUSE_WAIT], gap.idle_ns - MIN(gap.idle_ns, launch_ns));
    uint64_t left_ns = gap.idle_ns;
    for (int cause = 0; cause < CAUSE_LAUNCH; cause++) {
        cause_ns[cause] = take_ns(&left_ns, cause_ns[cause]);
        if (step->selected) found->figures.idle_ns[cause] += cause_ns[cause];
    }
    return (struct calls){gap.idle_ns - left_ns, cause_ns[CAUSE_WAIT]};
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

struct gap gaps_measure_any(struct sweep *sweep, const struct step *step) {
    struct sweep_device *device = sweep->sites[step->site].device;
    if (device->commands) {
        follow_clock(sweep, step, device);
    } else {
        device->device_free_ns = step->device_start_ns - step->submitted_for_ns;
        if (device->id < MAX_FOLLOWED_DEVICES) sweep->followed[sweep->followed_count++] = device;
    }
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
