/* Takes the sweep from step to step. Nearly all are timed commands and waits, so whatever is
 * unusual about those is tested for here and handled elsewhere. */
#include "analyzer/explain/gaps.h"
#include "analyzer/explain/waits.h"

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

ALWAYS_INLINE void take_command(struct sweep *sweep, const struct step *step) {
    struct sweep_site *found = &sweep->sites[step->site];
    struct sweep_device *device = found->device;
    struct gap gap = gaps_measure(sweep, step, found);
    struct idle idle = gap.idle_ns ? gaps_blame(sweep, step, found, gap) : (struct idle){0};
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
        transfers_take(sweep, step, idle);
    }
    device->commands++;
    device->last_op = found->site->op;
    device->last_duration_ns = step->duration_ns;
    device->lone_wait = NULL;

    const struct running *running = note_running(device, step);
    for (uint32_t i = 0; i < sweep->wait_count; i++) waits_offer(sweep, &sweep->waits[i], running);
    sweep_count_command(sweep, step);
}

ALWAYS_INLINE void take_wait(struct sweep *sweep, const struct step *step) {
    waits_open(sweep, step);
    gaps_call(sweep, step, CAUSE_WAIT);
    ledger_claim(&sweep->ledger, PART_LAUNCH, step->end_ns);
    if (!op_is_command(sweep->sites[step->site].site->op)) sweep_count_in_loop(sweep, step);
}

void sweep_take(void *context, const struct step *first) {
    struct sweep *sweep = context;
    for (const struct step *step = first; step; step = step->next) {
        if (G_LIKELY(step->start_ns >= sweep->now_ns))
            sweep->now_ns = step->start_ns;
        else
            sweep->explanation->run.late++;
        ledger_advance(&sweep->ledger, step->start_ns);
        if (step->start_ns >= sweep->next_return_ns) waits_close_until(sweep, step->start_ns);

        if (G_LIKELY(step->kind == STEP_COMMAND))
            take_command(sweep, step);
        else if (step->kind == STEP_CALL && sweep->sites[step->site].is_wait)
            take_wait(sweep, step);
        else
            sweep_take_other(sweep, step);
    }
}
