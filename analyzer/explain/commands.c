/* The sweep's step for a timed command. It runs for nearly every record of a trace, so whatever is
 * unusual about a command is tested for here and handled elsewhere. */
#include "analyzer/explain/sweep.h"

enum { LOOP_OVERHEAD_NS = 50000 }; /* host time after a wait that is a loop's own, and not work */

struct idle {
    uint64_t own_ns, launch_ns;
    uint64_t wait_ns; /* for an earlier wait or enqueue call to return */
};

/* As gaps_measure(), which it needs only for a command that overlaps or is the first of a kind. */
static inline struct gap measure(struct sweep *sweep, const struct step *step,
                                 const struct sweep_site *found, struct sweep_device *device) {
    uint64_t gap_ns = step->device_start_ns - device->device_free_ns;
    if (G_UNLIKELY(gap_ns >= CLOCK_JUMP_NS || step->start_ns - device->free_ns >= CLOCK_JUMP_NS ||
                   found->builds_seen != sweep->build_count + 1 || device->has_untimed ||
                   device->interruptions != sweep->interruptions))
        return gaps_measure(sweep, step);
    device->figures.busy_ns += step->duration_ns;
    device->device_free_ns = step->device_start_ns + step->duration_ns;
    return (struct gap){gap_ns, 0};
}

static inline struct idle blame_gap(struct sweep *sweep, const struct step *step,
                                    struct sweep_site *found, struct gap gap) {
    const struct sweep_thread *thread = &sweep->threads[step->thread];
    struct sweep_device *device = found->device;
    struct site_figures *figures = &found->figures;
    struct idle idle = {.own_ns = gap.idle_ns};
    bool enqueued_in_gap = step->enter_ns > device->free_ns;
    uint64_t launch_ns = gap.idle_ns;
    if (enqueued_in_gap)
        launch_ns = overlap_ns(step->enter_ns, UINT64_MAX, 0, step->start_ns - gap.stall_ns);

    if (thread->booked_ns <= device->free_ns && thread->cause == CAUSE_WAIT) {
        /* What gaps_split() finds when the gap holds nothing but the end of a wait. */
        if (enqueued_in_gap) {
            uint64_t to_ns = MIN(step->enter_ns, step->start_ns - gap.stall_ns);
            idle.wait_ns =
                MIN(overlap_ns(thread->enter_ns, thread->return_ns, device->free_ns, to_ns),
                    gap.idle_ns - MIN(gap.idle_ns, launch_ns));
            idle.own_ns -= idle.wait_ns;
            if (step->selected) figures->idle_ns[CAUSE_WAIT] += idle.wait_ns;
        }
    } else if (thread->booked_ns > device->free_ns || thread->return_ns > device->free_ns) {
        uint64_t cause_ns[CAUSE_LAUNCH];
        idle.own_ns -= gaps_split(sweep, step, gap, launch_ns, cause_ns);
        idle.wait_ns = cause_ns[CAUSE_WAIT];
        for (int cause = 0; cause < CAUSE_LAUNCH && step->selected; cause++)
            figures->idle_ns[cause] += cause_ns[cause];
    }
    idle.launch_ns = take_ns(&idle.own_ns, launch_ns);
    device->figures.idle_ns += gap.idle_ns;
    if (!step->selected) return idle;

    if (enqueued_in_gap && thread->enqueued_ns > device->free_ns) {
        uint64_t late_ns =
            take_ns(&idle.own_ns, MIN(thread->enqueued_ns, step->enter_ns) - device->free_ns);
        idle.wait_ns += late_ns;
        figures->idle_ns[CAUSE_LAUNCH] += late_ns;
    }
    figures->gaps++;
    figures->idle_ns[CAUSE_LAUNCH] += idle.launch_ns;
    figures->idle_ns[CAUSE_OWN] += idle.own_ns;
    figures->longest_own_ns = MAX(figures->longest_own_ns, idle.own_ns);
    if (device->lone_wait) {
        uint64_t hidden_ns = MIN(device->last_duration_ns, LOOP_OVERHEAD_NS);
        uint64_t cost_ns = idle.wait_ns + idle.launch_ns + MIN(idle.own_ns, hidden_ns);
        sweep->sites[device->lone_wait].figures.lone_wait_ns += cost_ns;
        figures->after_lone_wait_ns += cost_ns;
    }
    return idle;
}

/* Notes the sequences of transfers that the advice looks for. */
static void follow_transfer(const struct step *step, struct sweep_site *found, struct idle idle) {
    const struct site *site = found->site;
    struct sweep_device *device = found->device;
    uint64_t cost_ns = step->duration_ns + idle.wait_ns + idle.launch_ns;
    if (step->selected && site->op == device->last_op) {
        found->figures.chained++;
        found->figures.chained_ns += cost_ns;
    }
    device->last_trip = NULL;
    if ((site->op == OP_READ || site->op == OP_MAP) && device->has_computed) {
        if (!device->download) {
            device->download = site;
            device->download_ns = 0;
        }
        device->download_ns += cost_ns;
    } else if ((site->op == OP_WRITE || site->op == OP_UNMAP) && device->download &&
               step->selected) {
        found->download = device->download;
        found->figures.round_trips++;
        found->figures.round_trip_own_ns += idle.own_ns;
        found->figures.round_trip_transfer_ns += device->download_ns + cost_ns;
        device->download_ns = 0;
        device->last_trip = &found->figures;
    }
}

static void place_transfer(struct sweep *sweep, const struct step *step, struct sweep_site *found) {
    uint64_t kernels_ns = sweep->ledger.until_ns[PART_KERNELS];
    sweep_settle_transfer(sweep);
    /* While an earlier transfer still runs, this one costs nothing. */
    sweep->transfers_before_ns += overlap_ns(step->start_ns, step->end_ns, kernels_ns,
                                             sweep->ledger.until_ns[PART_TRANSFERS]);
    sweep->transfer = step->selected ? &found->figures : NULL;
    found->figures.between_kernels +=
        step->selected && found->kernels_seen_ns && found->kernels_seen_ns < kernels_ns;
    found->kernels_seen_ns = MAX(kernels_ns, 1);
    ledger_claim(&sweep->ledger, PART_TRANSFERS, step->end_ns);
}

static inline const struct running *note_running(struct sweep_device *device,
                                                 const struct step *step) {
    uint32_t kept = 0;
    for (uint32_t i = 0; device->free_ns > step->start_ns && i < device->running_count; i++)
        if (device->running[i].end_ns > step->start_ns && kept + 1 < MAX_RUNNING)
            device->running[kept++] = device->running[i];
    device->running_count = kept + 1;
    device->running[kept] = (struct running){step->end_ns, step->enter_ns, step->site, step->queue};
    device->free_ns = MAX(device->free_ns, step->end_ns);
    return &device->running[kept];
}

static void take_command(struct sweep *sweep, const struct step *step) {
    struct sweep_site *found = &sweep->sites[step->site];
    struct sweep_device *device = found->device;
    sweep_advance(sweep, step->start_ns);
    struct gap gap = measure(sweep, step, found, device);
    struct idle idle = gap.idle_ns ? blame_gap(sweep, step, found, gap) : (struct idle){0};
    /* With no idle time to go by, as before a first command, the call itself is the launch. */
    uint64_t launch_ns =
        gap.idle_ns ? idle.launch_ns
                    : overlap_ns(step->enter_ns, step->return_ns, 0, step->start_ns - gap.stall_ns);
    ledger_start_command(&sweep->ledger, launch_ns, gap.stall_ns);
    if (step->return_ns > step->end_ns && !found->site->blocking) {
        sweep->threads[step->thread].enqueued_ns = step->return_ns;
        ledger_claim(&sweep->ledger, PART_LAUNCH, step->return_ns);
    }

    if (found->site->op == OP_KERNEL) {
        ledger_claim(&sweep->ledger, PART_KERNELS, step->end_ns);
        device->has_computed = true;
        device->download = NULL;
    } else {
        place_transfer(sweep, step, found);
        follow_transfer(step, found, idle);
    }
    device->commands++;
    device->last_op = found->site->op;
    device->last_duration_ns = step->duration_ns;
    device->lone_wait = 0;

    const struct running *running = note_running(device, step);
    for (uint32_t i = 0; i < sweep->wait_count; i++) waits_offer(sweep, &sweep->waits[i], running);
    sweep_count_command(sweep, step);
}

void sweep_take(void *sweep, const struct step *step) {
    if (step->kind == STEP_COMMAND)
        take_command(sweep, step);
    else
        sweep_take_host_step(sweep, step);
}
