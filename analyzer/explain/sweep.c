#include "analyzer/explain/sweep.h"

#include <string.h>

struct sweep *sweep_new(const struct trace *trace) {
    struct sweep *sweep = g_new0(struct sweep, 1);
    sweep->trace = trace;
    sweep->explanation = explanation_new();
    sweep->sites = g_new0(struct sweep_site, trace->site_count);
    sweep->queues = g_new0(struct sweep_queue, trace->queue_count);
    sweep->devices = g_new0(struct sweep_device, trace->device_count);
    sweep->threads = g_new0(struct sweep_thread, trace->thread_count);
    sweep->loop.sites = g_new0(struct loop_site, trace->site_count);
    sweep->ledger.now_ns = sweep->ledger.end_ns = trace->identity.start_ns;
    sweep->builds = g_hash_table_new(NULL, NULL);
    sweep->launched = g_hash_table_new(NULL, NULL);
    return sweep;
}

static void sweep_free(struct sweep *sweep) {
    for (uint32_t id = 0; id < sweep->trace->thread_count; id++) g_free(sweep->threads[id].spent);
    g_free(sweep->sites);
    g_free(sweep->queues);
    g_free(sweep->devices);
    g_free(sweep->threads);
    g_free(sweep->loop.sites);
    g_hash_table_unref(sweep->builds);
    g_hash_table_unref(sweep->launched);
    g_free(sweep);
}

static inline void count_in_loop(struct sweep *sweep, const struct step *step) {
    if (step->site == sweep->loop.marker) loop_mark(&sweep->loop, &sweep->ledger);
    sweep->sites[step->site].figures.steady_count +=
        step->selected && loop_is_running(&sweep->loop);
}

static inline void note_running(struct sweep_device *device, uint64_t now_ns,
                                const struct running *command) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < device->running_count; i++)
        if (device->running[i].end_ns > now_ns) device->running[kept++] = device->running[i];
    device->running_count = MIN(kept + 1, MAX_RUNNING);
    device->running[device->running_count - 1] = *command;
}

static inline void take_command(struct sweep *sweep, const struct step *step) {
    const struct trace_site *site = &sweep->trace->sites[step->site];
    struct sweep_device *device = &sweep->devices[site->device_id];
    if (step->kind == STEP_COMMAND) {
        struct running running = {step->end_ns, step->enter_ns, step->site, step->queue};
        gaps_command(sweep, step, site->site, device);
        ledger_claim(&sweep->ledger, site->site->op == OP_KERNEL ? PART_KERNELS : PART_TRANSFERS,
                     step->end_ns);
        note_running(device, step->start_ns, &running);
        if (sweep->wait_count) waits_command(sweep, &running);
    } else {
        device->has_untimed = true;
        device->untimed_ns = step->start_ns;
        sweep->explanation->run.untimed++;
    }
    count_in_loop(sweep, step);
    sweep->loop.commands++;
    sweep->queues[step->queue].last_site = step->site;
    sweep->queues[step->queue].unwaited++;
    sweep->last_queue = step->queue;
    sweep->work_end_ns = MAX(sweep->work_end_ns, step->end_ns);
}

static void take_call(struct sweep *sweep, const struct step *step) {
    const struct site *site = sweep->trace->sites[step->site].site;
    enum cause cause = CAUSE_CALL;
    enum part part = PART_REST;
    if (site->op == OP_WAIT || site->op == OP_POLL || op_is_command(site->op)) {
        cause = CAUSE_WAIT;
        part = PART_LAUNCH;
        waits_open(sweep, step);
    } else if (site->op == OP_BUILD) {
        cause = CAUSE_BUILD;
        part = PART_BUILD;
        compiles_build(sweep, step, site);
    } else if (site->op == OP_MPI || site->op == OP_MPI_BARRIER) {
        cause = CAUSE_MPI;
        part = PART_MPI;
        sweep->work_end_ns = MAX(sweep->work_end_ns, step->end_ns);
    } else if (site->op == OP_CREATE || site->op == OP_DESTROY) {
        part = site->op == OP_CREATE ? PART_CREATE : PART_DESTROY;
    } else if (site->op == OP_ALLOCATE || site->op == OP_FREE) {
        part = PART_MEMORY;
    }
    gaps_call(sweep, step, cause);
    ledger_claim(&sweep->ledger, part, step->end_ns);
    if (!op_is_command(site->op)) count_in_loop(sweep, step);
}

static void take_timeline(struct sweep *sweep, enum timeline_state state) {
    if (state == TIMELINE_ON) {
        sweep->ledger.until_ns[PART_UNRECORDED] = 0;
        return;
    }
    ledger_claim(&sweep->ledger, PART_UNRECORDED, UINT64_MAX);
    sweep->interruptions++;
}

void sweep_take(void *context, const struct step *step) {
    struct sweep *sweep = context;
    if (step->start_ns < sweep->now_ns)
        sweep->explanation->run.late++;
    else
        sweep->now_ns = step->start_ns;
    ledger_advance(&sweep->ledger, step->start_ns);
    if (sweep->wait_count) waits_close_until(sweep, step->start_ns);
    if (step->kind == STEP_CALL)
        take_call(sweep, step);
    else if (step->kind == STEP_TIMELINE)
        take_timeline(sweep, step->site);
    else
        take_command(sweep, step);
}

static void report_sites(struct sweep *sweep, struct profile *profile) {
    static const struct site_figures nothing;
    const struct trace *trace = sweep->trace;
    for (uint32_t id = 1; id < trace->site_count; id++) {
        const struct sweep_site *found = &sweep->sites[id];
        const struct site *site = trace->sites[id].site;
        if (!site || memcmp(&found->figures, &nothing, sizeof nothing) == 0) continue;
        explanation_add_site(sweep->explanation,
                             &(struct site_blame){site, found->download, found->figures});
        if (!found->figures.stall_ns) continue;
        struct row *row = profile_row(profile, site, trace->threads[found->stall_thread].thread);
        row->figures.stall_ns += found->figures.stall_ns;
    }
}

struct explanation *sweep_finish(struct sweep *sweep, struct profile *profile) {
    const struct trace *trace = sweep->trace;
    const struct process *process = profile->processes->pdata[0];
    struct explanation *explanation = sweep->explanation;
    waits_close_until(sweep, UINT64_MAX);
    report_sites(sweep, profile);
    for (uint32_t id = 0; id < trace->device_count; id++)
        if (sweep->devices[id].commands)
            explanation_add_device(explanation, &(struct device_blame){trace->devices[id],
                                                                       sweep->devices[id].figures});

    struct ledger *ledger = &sweep->ledger;
    ledger->end_ns = MAX(ledger->now_ns, trace->identity.start_ns + process->wall_ns);
    ledger_advance(ledger, ledger->end_ns);
    explanation->phases =
        loop_phases(&sweep->loop, trace->identity.start_ns, sweep->work_end_ns, ledger->end_ns);
    explanation->run.processes = 1;
    memcpy(explanation->run.part_ns, ledger->part_ns, sizeof ledger->part_ns);
    memcpy(explanation->run.steady_part_ns, explanation->phases.part_ns, sizeof ledger->part_ns);
    sweep_free(sweep);
    return explanation;
}
