#include "analyzer/explain/sweep.h"

#include "analyzer/explain/gaps.h"
#include "analyzer/explain/waits.h"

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
    sweep->loop.threads = g_new0(struct loop_thread, trace->thread_count);
    sweep->loop.thread_count = trace->thread_count;
    sweep->ledger.now_ns = sweep->ledger.end_ns = trace->identity.start_ns;
    for (uint32_t id = 0; id < trace->device_count; id++) sweep->devices[id].id = id;
    for (uint32_t id = 0; id < trace->queue_count; id++)
        sweep->queues[id].device = &sweep->devices[trace->queues[id].device_id];
    for (uint32_t id = 0; id < trace->site_count; id++) {
        const struct site *site = sweep->sites[id].site = trace->sites[id].site;
        sweep->sites[id].device = &sweep->devices[trace->sites[id].device_id];
        sweep->sites[id].is_wait = site && (op_is_wait(site->op) || op_is_command(site->op));
    }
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
    g_free(sweep->loop.threads);
    g_hash_table_unref(sweep->builds);
    g_hash_table_unref(sweep->launched);
    g_free(sweep);
}

static void take_untimed(struct sweep *sweep, const struct step *step) {
    struct sweep_device *device = sweep->sites[step->site].device;
    device->has_untimed = true;
    device->untimed_ns = step->start_ns;
    sweep->explanation->run.untimed++;
    sweep->queues[step->queue].untimed++;
    ledger_claim(&sweep->ledger, PART_LAUNCH, step->end_ns);
    sweep->work_end_ns = MAX(sweep->work_end_ns, step->end_ns);
    sweep_count_command(sweep, step);
}

static void take_call(struct sweep *sweep, const struct step *step) {
    const struct site *site = sweep->trace->sites[step->site].site;
    enum cause cause = CAUSE_CALL;
    enum part part = PART_REST;
    if (site->op == OP_BUILD) {
        cause = CAUSE_BUILD;
        part = PART_BUILD;
        compiles_build(sweep, step, site);
    } else if (op_is_mpi(site->op)) {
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
    sweep_count_in_loop(sweep, step);
}

static void take_timeline(struct sweep *sweep, enum timeline_state state) {
    if (state == TIMELINE_ON) {
        sweep->ledger.until_ns[PART_UNRECORDED] = 0;
        return;
    }
    ledger_claim(&sweep->ledger, PART_UNRECORDED, UINT64_MAX);
    sweep->interruptions++;
}

void sweep_take_other(struct sweep *sweep, const struct step *step) {
    if (step->kind == STEP_CALL)
        take_call(sweep, step);
    else if (step->kind == STEP_TIMELINE)
        take_timeline(sweep, step->site);
    else
        take_untimed(sweep, step);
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
    /* An unmap that nothing follows ends the reading of a result, not a round trip. */
    for (uint32_t id = 0; id < trace->device_count; id++)
        if (sweep->devices[id].last_op == OP_UNMAP && sweep->devices[id].last_trip)
            sweep->devices[id].last_trip->round_trips--;
    for (uint32_t id = 0; id < trace->device_count; id++)
        if (sweep->devices[id].commands)
            explanation_add_device(explanation, &(struct device_blame){trace->devices[id],
                                                                       sweep->devices[id].figures});

    struct ledger *ledger = &sweep->ledger;
    ledger->end_ns = MAX(ledger->now_ns, trace->identity.start_ns + process->wall_ns);
    ledger_advance(ledger, ledger->end_ns);
    transfers_settle(sweep);
    report_sites(sweep, profile);
    uint64_t work_end_ns = MAX(ledger->until_ns[PART_KERNELS], ledger->until_ns[PART_TRANSFERS]);
    explanation->phases = loop_phases(&sweep->loop, trace->identity.start_ns,
                                      MAX(work_end_ns, sweep->work_end_ns), ledger->end_ns);
    explanation->run.processes = 1;
    memcpy(explanation->run.part_ns, ledger->part_ns, sizeof ledger->part_ns);
    memcpy(explanation->run.steady_part_ns, explanation->phases.part_ns, sizeof ledger->part_ns);
    sweep_free(sweep);
    return explanation;
}
