/* A device's busy time, and who answers for each gap in it.
 *
 * Lengths come from the device's own clock, so they add up exactly. The fitted times only say what
 * the host did meanwhile. */
#include "analyzer/explain/sweep.h"

enum {
    LEAST_STALL_NS = 500000, /* a device that has been idle takes up to a tenth of this to start */
    CLOCK_JUMP_NS = 100000000,
    LOOP_OVERHEAD_NS = 50000, /* host time after a wait that is a loop's own, and not work */
};

/* Books the thread's latest call, which has ended by now, to each device that is idle. */
static void book_call(struct sweep *sweep, struct sweep_thread *thread, uint64_t now_ns) {
    uint32_t count = MIN(sweep->trace->device_count, MAX_FOLLOWED_DEVICES);
    for (uint32_t id = 0; id < count; id++) {
        const struct sweep_device *device = &sweep->devices[id];
        if (!device->commands) continue;
        uint64_t idle_ns = overlap_ns(thread->enter_ns, thread->return_ns, device->free_ns, now_ns);
        if (!idle_ns) continue;
        if (!thread->spent) thread->spent = g_new0(struct spent, count);
        struct spent *spent = &thread->spent[id];
        if (spent->commands != device->commands)
            *spent = (struct spent){.commands = device->commands};
        spent->cause_ns[thread->cause] += idle_ns;
    }
}

void gaps_call(struct sweep *sweep, const struct step *step, enum cause cause) {
    struct sweep_thread *thread = &sweep->threads[step->thread];
    book_call(sweep, thread, step->start_ns);
    thread->enter_ns = step->start_ns;
    thread->return_ns = step->end_ns;
    thread->cause = cause;
}

/* Shares out the gap before a command, less its stall, by what its thread did. */
static inline void split_gap(const struct sweep *sweep, const struct step *step,
                             const struct sweep_device *device, uint64_t idle_ns, uint64_t stall_ns,
                             uint64_t cause_ns[CAUSE_COUNT]) {
    const struct sweep_thread *thread = &sweep->threads[step->thread];
    size_t id = (size_t)(device - sweep->devices);
    uint64_t to_ns = step->start_ns - MIN(stall_ns, step->start_ns);
    uint64_t launch_ns = overlap_ns(step->enter_ns, to_ns, device->free_ns, to_ns);
    if (thread->return_ns > device->free_ns || thread->enter_ns > device->free_ns) {
        if (thread->spent && id < MAX_FOLLOWED_DEVICES &&
            thread->spent[id].commands == device->commands)
            for (int cause = 0; cause < CAUSE_LAUNCH; cause++)
                cause_ns[cause] = thread->spent[id].cause_ns[cause];
        /* A wait after the enqueue is for this very command, and does not delay it. */
        cause_ns[thread->cause] +=
            overlap_ns(thread->enter_ns, thread->return_ns, device->free_ns,
                       thread->cause == CAUSE_WAIT ? MIN(step->enter_ns, to_ns) : to_ns);
        cause_ns[CAUSE_WAIT] = MIN(cause_ns[CAUSE_WAIT], idle_ns - MIN(idle_ns, launch_ns));
        for (int cause = 0; cause < CAUSE_LAUNCH; cause++)
            cause_ns[cause] = take_ns(&idle_ns, cause_ns[cause]);
    }
    cause_ns[CAUSE_LAUNCH] = take_ns(&idle_ns, launch_ns);
    cause_ns[CAUSE_OWN] = idle_ns;
}

static inline void blame_gap(struct sweep *sweep, const struct step *step,
                             const struct sweep_device *device,
                             const uint64_t cause_ns[CAUSE_COUNT]) {
    struct site_figures *figures = &sweep->sites[step->site].figures;
    figures->gaps++;
    for (int cause = 0; cause < CAUSE_COUNT; cause++) figures->idle_ns[cause] += cause_ns[cause];
    figures->longest_own_ns = MAX(figures->longest_own_ns, cause_ns[CAUSE_OWN]);
    if (!device->lone_wait) return;
    uint64_t hidden_ns = MIN(device->last_duration_ns, LOOP_OVERHEAD_NS);
    sweep->sites[device->lone_wait].figures.lone_wait_ns +=
        cause_ns[CAUSE_WAIT] + cause_ns[CAUSE_LAUNCH] + MIN(cause_ns[CAUSE_OWN], hidden_ns);
}

/* Notes the sequences of transfers that the advice looks for. */
static void follow_transfer(struct sweep *sweep, const struct step *step, const struct site *site,
                            struct sweep_device *device, const uint64_t cause_ns[CAUSE_COUNT]) {
    struct sweep_site *found = &sweep->sites[step->site];
    if (step->selected && site->op == device->last_op) {
        found->figures.chained++;
        found->figures.chained_ns +=
            step->duration_ns + cause_ns[CAUSE_WAIT] + cause_ns[CAUSE_LAUNCH];
    }
    if ((site->op == OP_READ || site->op == OP_MAP) && device->has_computed) {
        if (!device->download) {
            device->download = site;
            device->download_ns = 0;
        }
        device->download_ns += step->duration_ns;
    } else if ((site->op == OP_WRITE || site->op == OP_UNMAP) && device->download) {
        if (step->selected) {
            found->download = device->download;
            found->figures.round_trips++;
            found->figures.round_trip_own_ns += cause_ns[CAUSE_OWN];
            found->figures.round_trip_transfer_ns += device->download_ns + step->duration_ns;
        }
        device->download = NULL;
    }
}

/* Moves the end of the device's work onto the clock that this command was stamped by, if the two
 * disagree by more than drift and a slow enqueue explain. */
static inline void follow_clock(struct sweep *sweep, const struct step *step,
                                struct sweep_device *device) {
    uint64_t host_gap_ns = step->start_ns - device->free_ns;
    uint64_t jump_ns = step->device_start_ns - device->device_free_ns - host_gap_ns;
    uint64_t allowed_ns = CLOCK_JUMP_NS + ((int64_t)host_gap_ns > 0 ? host_gap_ns / 64 : 0);
    if (jump_ns + allowed_ns <= 2 * allowed_ns) return;
    device->device_free_ns += jump_ns;
    sweep->explanation->run.off_clock++;
}

static inline uint64_t stall_of(struct sweep *sweep, const struct step *step,
                                const struct site *site, uint64_t gap_ns) {
    struct sweep_site *found = &sweep->sites[step->site];
    if (!site->kernel || found->builds_seen == sweep->build_count + 1) return 0;
    found->builds_seen = sweep->build_count + 1;
    uint64_t stall_ns = MIN(step->submitted_for_ns, gap_ns);
    if (!compiles_is_first_launch(sweep, site) || stall_ns < LEAST_STALL_NS) return 0;
    if (step->selected) {
        sweep->loop.warming_up |= !found->figures.stall_ns;
        found->figures.stall_ns += stall_ns;
        found->stall_thread = step->thread;
    }
    return stall_ns;
}

void gaps_command(struct sweep *sweep, const struct step *step, const struct site *site,
                  struct sweep_device *device) {
    if (device->commands)
        follow_clock(sweep, step, device);
    else
        device->device_free_ns = step->device_start_ns - step->submitted_for_ns;
    int64_t ahead_ns = (int64_t)(step->device_start_ns - device->device_free_ns);
    uint64_t gap_ns = ahead_ns > 0 ? (uint64_t)ahead_ns : 0;
    uint64_t stall_ns = stall_of(sweep, step, site, gap_ns), cause_ns[CAUSE_COUNT] = {0};

    /* Before its first command, or while nothing was recorded, a device has no work to miss. */
    bool is_gap = device->commands && device->interruptions == sweep->interruptions;
    if (device->has_untimed) {
        if (is_gap) device->figures.unknown_ns += gap_ns - stall_ns;
        device->has_untimed = step->enter_ns <= device->untimed_ns;
    } else if (is_gap && gap_ns > stall_ns) {
        device->figures.idle_ns += gap_ns - stall_ns;
        split_gap(sweep, step, device, gap_ns - stall_ns, stall_ns, cause_ns);
        if (step->selected) blame_gap(sweep, step, device, cause_ns);
    }
    if (gap_ns) ledger_start_command(&sweep->ledger, cause_ns[CAUSE_LAUNCH], stall_ns);
    device->figures.stall_ns += stall_ns;

    uint64_t device_end_ns = step->device_start_ns + step->duration_ns;
    int64_t further_ns = (int64_t)(device_end_ns - device->device_free_ns);
    if (further_ns >= 0) {
        device->figures.busy_ns += (uint64_t)further_ns - gap_ns;
        device->device_free_ns = device_end_ns;
        device->free_ns = step->end_ns;
    }

    if (site->kernel) {
        device->has_computed = true;
        device->download = NULL;
    } else {
        follow_transfer(sweep, step, site, device, cause_ns);
    }
    device->commands++;
    device->interruptions = sweep->interruptions;
    device->last_op = site->op;
    device->last_duration_ns = step->duration_ns;
    device->lone_wait = 0;
}
