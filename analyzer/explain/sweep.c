#include "analyzer/explain/sweep.h"

#include "analyzer/base/each.h"
#include "analyzer/explain/gaps.h"
#include "analyzer/explain/stalls.h"
#include "analyzer/explain/transfers.h"
#include "analyzer/explain/waits.h"

#include <string.h>

void *sweep_begin(const struct trace *trace) {
    struct sweep *sweep = g_new0(struct sweep, 1);
    sweep->trace = trace;
    sweep->explanation = explanation_new();
    sweep->sites = g_new0(struct sweep_site, trace->site_count);
    sweep->queues = g_new0(struct sweep_queue, trace->queue_count);
    sweep->devices = g_new0(struct sweep_device, trace->device_count);
    sweep->threads = g_new0(struct sweep_thread, trace->thread_count);
    sweep->heads = head_survey_new(trace);
    sweep->loop.threads = g_new0(struct loop_thread, trace->thread_count);
    sweep->loop.thread_count = trace->thread_count;
    sweep->breakdown.now_ns = sweep->breakdown.end_ns = trace->identity.start_ns;
    for (uint32_t id = 0; id < trace->device_count; id++) sweep->devices[id].id = id;
    for (uint32_t id = 0; id < trace->queue_count; id++)
        sweep->queues[id].device = &sweep->devices[trace->queues[id].device_id];
    for (uint32_t id = 0; id < trace->site_count; id++) {
        sweep->sites[id].site = trace->sites[id].site;
        sweep->sites[id].device = &sweep->devices[trace->sites[id].device_id];
    }
    sweep->builds = g_hash_table_new(NULL, NULL);
    sweep->launched = g_hash_table_new(NULL, NULL);
    return sweep;
}

static void sweep_free(struct sweep *sweep) {
    for (uint32_t id = 0; id < sweep->trace->thread_count; id++) g_free(sweep->threads[id].calls);
    g_free(sweep->sites);
    g_free(sweep->queues);
    g_free(sweep->devices);
    g_free(sweep->threads);
    head_survey_free(sweep->heads);
    g_free(sweep->loop.threads);
    g_hash_table_unref(sweep->builds);
    g_hash_table_unref(sweep->launched);
    g_free(sweep);
}

void sweep_survey(void *state, const struct event *event) {
    struct sweep *sweep = state;
    enum record_kind kind = event->record.kind;
    if (kind == RECORD_COMMAND || kind == RECORD_CALL || kind == RECORD_CHECKPOINT)
        sweep->breakdown.end_ns = MAX(sweep->breakdown.end_ns, event->end_ns);
    if ((kind == RECORD_COMMAND && event_is_work(event)) || kind == RECORD_REGION_SPAN ||
        (kind == RECORD_CALL && (op_is_mpi(event->site->op) || op_is_wait(event->site->op))))
        head_survey(sweep->heads, event);
}

void sweep_surveyed(void *state, const struct profile *profile) {
    struct sweep *sweep = state;
    const struct process *process = profile->processes->pdata[0];
    sweep->blocked_ns = UINT64_MAX;
    FOR_EACH_IN (const struct unfinished, row, process->unfinished)
        if (!row->count && !process->complete)
            sweep->blocked_ns =
                MIN(sweep->blocked_ns, process->identity.start_ns + process->wall_ns - row->age_ns);
    sweep->loop.head = head_choose(sweep->heads);
}

static void count_in_loop(struct sweep *sweep, const struct event *event) {
    loop_take(&sweep->loop, &sweep->breakdown, sweep->loop.head.roles[event->site_id], event);
    sweep->sites[event->site_id].figures.steady_count += event->selected && sweep->loop.is_running;
}

/* What timed and untimed commands have in common. */
static void count_command(struct sweep *sweep, const struct event *event) {
    count_in_loop(sweep, event);
    sweep->loop.commands++;
    sweep->queues[event->queue].last_site = event->site_id;
    sweep->queues[event->queue].unwaited++;
    sweep->last_queue = event->queue;
}

static void take_execution(struct sweep *sweep, const struct event *event) {
    const struct command_record *command = &event->record.command;
    struct sweep_device *device = sweep->sites[event->site_id].device;
    struct gap gap = gaps_measure(sweep, event);
    struct idle idle = gap.idle_ns ? gaps_blame(sweep, event, gap) : (struct idle){0};
    /* With no idle time to go by, as before a first command, the call itself is the launch. */
    uint64_t launch_ns = gap.idle_ns ? idle.launch_ns
                                     : overlap_ns(command->enter_ns, command->return_ns, 0,
                                                  event->start_ns - gap.stall_ns);
    breakdown_start_command(&sweep->breakdown, launch_ns, gap.stall_ns);
    if (command->return_ns > event->end_ns && !event->site->blocking) {
        sweep->threads[event->thread].enqueued_ns = command->return_ns;
        breakdown_claim(&sweep->breakdown, PART_LAUNCH, command->return_ns);
    }

    if (event->site->op == OP_KERNEL) {
        breakdown_claim(&sweep->breakdown, PART_KERNELS, event->end_ns);
        device->has_computed = true;
        device->download = NULL;
    } else {
        transfers_take(sweep, event, idle);
    }
    device->commands++;
    device->builds_ns = sweep->breakdown.part_ns[PART_BUILD];
    device->last_op = event->site->op;
    device->last_duration_ns = event_device_ns(event);
    device->lone_wait = NULL;
    device->free_ns = MAX(device->free_ns, event->end_ns);
    count_command(sweep, event);
}

static void take_untimed(struct sweep *sweep, const struct event *event) {
    struct sweep_device *device = sweep->sites[event->site_id].device;
    device->has_untimed = true;
    device->untimed_ns = event->start_ns;
    sweep->explanation->run.untimed++;
    sweep->queues[event->queue].untimed++;
    breakdown_claim(&sweep->breakdown, PART_LAUNCH, event->end_ns);
    sweep->work_end_ns = MAX(sweep->work_end_ns, event->end_ns);
    count_command(sweep, event);
}

/* A host call, or the call of a blocking command. */
static void take_call(struct sweep *sweep, const struct event *event) {
    uint32_t op = event->site->op;
    enum cause cause = CAUSE_CALL;
    enum part part = PART_REST;
    if (op_is_wait(op) || op_is_command(op)) {
        cause = CAUSE_WAIT;
        part = PART_LAUNCH;
        sweep->waits_seen++;
        waits_open(sweep, event);
    } else if (op == OP_BUILD) {
        cause = CAUSE_BUILD;
        part = PART_BUILD;
        stalls_note_build(sweep, event);
    } else if (op_is_mpi(op)) {
        cause = CAUSE_MPI;
        part = PART_MPI;
        sweep->work_end_ns = MAX(sweep->work_end_ns, event->end_ns);
    } else if (op == OP_CREATE || op == OP_DESTROY) {
        part = op == OP_CREATE ? PART_CREATE : PART_DESTROY;
    } else if (op == OP_ALLOCATE || op == OP_FREE) {
        part = PART_MEMORY;
    }
    gaps_call(sweep, event, cause);
    breakdown_claim(&sweep->breakdown, part, event->end_ns);
    if (!op_is_command(op)) count_in_loop(sweep, event);
}

static void take_state(struct sweep *sweep, enum timeline_state state) {
    sweep->breakdown.until_ns[PART_UNRECORDED] = 0;
    if (state != TIMELINE_ON) breakdown_claim(&sweep->breakdown, PART_UNRECORDED, UINT64_MAX);
    sweep->interruptions += state != TIMELINE_ON;
}

static void advance_breakdown(struct sweep *sweep, uint64_t time_ns) {
    if (time_ns > sweep->blocked_ns) {
        breakdown_advance(&sweep->breakdown, sweep->blocked_ns);
        breakdown_claim(&sweep->breakdown, PART_UNFINISHED, UINT64_MAX);
        sweep->blocked_ns = UINT64_MAX;
    }
    breakdown_advance(&sweep->breakdown, time_ns);
}

static void advance(struct sweep *sweep, uint64_t time_ns) {
    sweep->explanation->run.late += time_ns < sweep->now_ns;
    sweep->now_ns = MAX(sweep->now_ns, time_ns);
    advance_breakdown(sweep, time_ns);
    waits_close_until(sweep, time_ns);
}

void sweep_take(void *state, const struct event *event) {
    struct sweep *sweep = state;
    enum record_kind kind = event->record.kind;
    if (kind == RECORD_COMMAND && event_is_work(event)) {
        if (event->timed && !event->on_device && !event->site->blocking) return;
        advance(sweep, event->start_ns);
        if (event->on_device) take_execution(sweep, event);
        if (!event->timed) take_untimed(sweep, event);
        if (!event->on_device && event->site->blocking) take_call(sweep, event);
    } else if (kind == RECORD_CALL && event->site->op != OP_FLUSH) {
        advance(sweep, event->start_ns);
        take_call(sweep, event);
    } else if (kind == RECORD_REGION_SPAN && sweep->loop.head.region &&
               sweep->trace->regions[event->record.region_span.region] == sweep->loop.head.region) {
        advance(sweep, event->start_ns);
        loop_take(&sweep->loop, &sweep->breakdown, ROLE_STARTS, event);
        sweep->work_end_ns = MAX(sweep->work_end_ns, event->end_ns);
    } else if (kind == RECORD_TIMELINE) {
        advance(sweep, event->start_ns);
        take_state(sweep, event->record.timeline.state);
    }
}

static void report_sites(struct sweep *sweep, struct profile *profile) {
    static const struct site_figures zero;
    const struct trace *trace = sweep->trace;
    for (uint32_t id = 1; id < trace->site_count; id++) {
        const struct sweep_site *found = &sweep->sites[id];
        const struct site *site = trace->sites[id].site;
        if (!site || memcmp(&found->figures, &zero, sizeof zero) == 0) continue;
        explanation_add_site(sweep->explanation,
                             &(struct site_blame){site, found->download, found->figures});
        if (!found->figures.stall_ns) continue;
        struct row *row = profile_row(profile, site, trace->threads[found->stall_thread].thread);
        row->figures.stall_ns += found->figures.stall_ns;
    }
}

void *sweep_end(void *state, struct profile *profile) {
    struct sweep *sweep = state;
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

    struct breakdown *breakdown = &sweep->breakdown;
    breakdown->end_ns = MAX(breakdown->now_ns, trace->identity.start_ns + process->wall_ns);
    advance_breakdown(sweep, breakdown->end_ns);
    report_sites(sweep, profile);
    uint64_t work_end_ns =
        MAX(breakdown->until_ns[PART_KERNELS], breakdown->until_ns[PART_TRANSFERS]);
    explanation->phases = loop_phases(&sweep->loop, trace->identity.start_ns,
                                      MAX(work_end_ns, sweep->work_end_ns), breakdown->end_ns);
    explanation->phases.nonce = trace->identity.nonce;
    /* Without device times, only waits tie the enqueues to the work. */
    if (!trace->options->iteration && explanation->run.untimed && !explanation->devices->len &&
        sweep->waits_seen < explanation->phases.iterations / 2)
        explanation->phases = (struct phases){0};
    for (uint32_t id = 0; trace->corrections && id < trace->device_count; id++)
        explanation->run.clock_jumps += trace->corrections[id].jumps;
    explanation->run.processes = 1;
    memcpy(explanation->run.part_ns, breakdown->part_ns, sizeof breakdown->part_ns);
    memcpy(explanation->run.steady_part_ns, explanation->phases.part_ns, sizeof breakdown->part_ns);
    sweep_free(sweep);
    return explanation;
}
