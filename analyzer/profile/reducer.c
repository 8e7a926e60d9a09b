#include "analyzer/profile/reducer.h"

#include "analyzer/base/each.h"
#include "analyzer/profile/estimate.h"
#include "analyzer/profile/stamp_warnings.h"
#include "analyzer/trace/filter.h"
#include "format/calibration.h"
#include "format/chunk.h"

/* By site id. Most sites are used by one thread, so the last row is nearly always the next. */
struct site_state {
    const struct thread *thread;
    struct figures *figures;
};

struct reducer {
    const struct trace *trace;
    struct profile *profile;
    struct process *process;
    struct site_state *sites;
    uint64_t begin_ns, end_ns;
    struct timeline_record timeline;
    /* Pending and blocked events: as of the last checkpoint, and waiting for the next. */
    GArray *held, *arriving;
    uint64_t tracer_lost;
    GHashTable *samples; /* by site, of the launches picked at random */
};

static void calibrate(struct reducer *reducer, struct figures *figures, const struct event *event) {
    const struct trace *trace = reducer->trace;
    const struct calibration *best = &trace->calibrations[trace->sites[event->site_id].device_id];
    uint32_t op = event->site->op;
    reducer->process->uncalibrated |= op_is_command(op) && !calibration_is_known(best);
    figures->floor_ns = op == OP_KERNEL ? best->floor_ns : 0;
    figures->best_rate = op == OP_WRITE  ? best->write_rate
                         : op == OP_READ ? best->read_rate
                         : op == OP_COPY ? best->copy_rate
                                         : 0;
}

static struct figures *figures_of(struct reducer *reducer, const struct event *event) {
    struct site_state *state = &reducer->sites[event->site_id];
    const struct thread *thread = reducer->trace->threads[event->thread].thread;
    if (state->thread == thread) return state->figures;
    struct figures *figures = &profile_row(reducer->profile, event->site, thread)->figures;
    if (!figures->order) calibrate(reducer, figures, event);
    if (!figures->order || event->site_id < figures->order) figures->order = event->site_id;
    *state = (struct site_state){thread, figures};
    return figures;
}

static void add_time(struct total *total, uint64_t duration_ns) {
    if (total_add(total, duration_ns) < 0) g_error("out of memory");
}

static void note_first(struct figures *figures, uint64_t duration_ns) {
    if (figures->first_count) return;
    figures->first_count = 1;
    figures->first_ns = duration_ns;
}

static void note_time(struct reducer *reducer, uint64_t begin_ns, uint64_t end_ns) {
    if (begin_ns < reducer->begin_ns) reducer->begin_ns = begin_ns;
    reducer->end_ns = MAX(reducer->end_ns, end_ns);
}

static void take_command(struct reducer *reducer, const struct event *event) {
    const struct command_record *command = &event->record.command;
    note_time(reducer, command->enter_ns, command->return_ns);
    reducer->process->commands += command->state != COMMAND_REFUSED;
    if (reducer->held->len) g_array_set_size(reducer->held, 0);
    if (!event->selected) return;

    struct figures *figures = figures_of(reducer, event);
    figures->calls++;
    figures->host_ns += command->return_ns - command->enter_ns;
    if (command->state == COMMAND_REFUSED) {
        figures->errors++;
        return;
    }
    figures->count++;
    figures->bytes += command->bytes;
    if (!event->timed) {
        figures->untimed += command->state == COMMAND_UNTIMED;
        figures->failed += command->state == COMMAND_FAILED;
        figures->invalid += command->state <= COMMAND_SAMPLED;
        return;
    }
    uint64_t duration_ns = event_device_ns(event);
    figures->delay_ns += command->stamps.start_ns - command->stamps.queued_ns;
    note_first(figures, duration_ns);
    figures->inferred += event->inferred;
    figures->inferred_ns += event->inferred ? duration_ns : 0;
    add_time(&figures->time, duration_ns);
    if (command->bytes) figures_note_rate(figures, command->bytes, duration_ns);
    if (command->state == COMMAND_SAMPLED)
        sample_add(sample_of(reducer->samples, event->site), duration_ns, event->odds);
}

static void take_call(struct reducer *reducer, const struct event *event) {
    const struct call_record *call = &event->record.call;
    note_time(reducer, call->enter_ns, call->enter_ns + call->duration_ns);
    if (!event->selected) return;
    struct figures *figures = figures_of(reducer, event);
    figures->calls++;
    figures->count++;
    if (call->error) figures->errors++;
    figures->host_ns += call->duration_ns;
    if (op_has_bytes(event->site->op)) figures->bytes += call->value;
    add_time(&figures->time, call->duration_ns);
}

static void take_site_total(struct reducer *reducer, const struct event *event) {
    const struct site_total_record *total = &event->record.site_total;
    bool commands = op_is_command(event->site->op);
    struct figures part = {.calls = total->calls,
                           .errors = total->errors,
                           .host_ns = total->host_ns,
                           .count = total->calls - (commands ? total->errors : 0),
                           .untimed = total->untimed,
                           .failed = total->failed,
                           .invalid = total->invalid,
                           .bytes = total->bytes,
                           .delay_ns = total->delay_ns};
    g_array_set_size(reducer->held, 0);
    reducer->process->commands += commands ? part.count : 0;
    reducer->process->summed += total->calls;
    if (!event->selected) return;
    struct figures *figures = figures_of(reducer, event);
    if (total_unpack(&figures->time, total) < 0) {
        reducer->process->lost_records++;
        return;
    }
    figures_add(figures, &part);
    if (commands && total->count && !total->odds) note_first(figures, total->first_ns);
    struct total sampled = {0};
    if (total->odds && total_unpack(&sampled, total) == 0)
        sample_add_total(sample_of(reducer->samples, event->site), &sampled, total->odds);
    total_clear(&sampled);
}

static void take_memory(struct reducer *reducer, const struct memory_record *memory) {
    const struct buffer *buffer = reducer->trace->buffers[memory->buffer];
    reducer->process->peak_bytes = MAX(reducer->process->peak_bytes, memory->live_bytes);
    if (!buffer_selected(buffer, &reducer->trace->options->filters)) return;
    struct memory_row *row = profile_memory(reducer->profile, buffer);
    memory_row_add(row, &(struct memory_row){.allocated = memory->allocated,
                                             .allocated_bytes = memory->allocated_bytes,
                                             .freed = memory->freed,
                                             .freed_bytes = memory->freed_bytes,
                                             .largest_bytes = memory->largest_bytes});
    if (row->allocated_bytes > (int64_t)row->freed_bytes)
        row->peak_bytes = MAX(row->peak_bytes, (uint64_t)row->allocated_bytes - row->freed_bytes);
}

static uint64_t elapsed_ns(uint64_t from_ns, uint64_t to_ns) {
    return to_ns > from_ns ? to_ns - from_ns : 0;
}

static void take_timeline(struct reducer *reducer, struct timeline_record next) {
    struct process *process = reducer->process;
    uint64_t span_ns = elapsed_ns(reducer->timeline.time_ns, next.time_ns);
    if (reducer->timeline.state == TIMELINE_OVER_BUDGET) process->over_budget_ns += span_ns;
    if (reducer->timeline.state == TIMELINE_BLOCKED) process->stalled_ns += span_ns;
    if (reducer->timeline.state == TIMELINE_PAUSED) process->paused_ns += span_ns;
    if (reducer->timeline.state == TIMELINE_CAPTURING) process->capture_ns += span_ns;
    reducer->timeline = next;
}

static void take_checkpoint(struct reducer *reducer, const struct checkpoint_record *checkpoint) {
    struct process *process = reducer->process;
    note_time(reducer, checkpoint->time_ns, checkpoint->time_ns);
    process->complete = checkpoint->end != END_NOT_YET;
    process->routes = checkpoint->routes;
    process->user_ns = checkpoint->user_ns;
    process->system_ns = checkpoint->system_ns;
    process->collector_ns = checkpoint->collector_ns;
    process->overhead_ns = checkpoint->overhead_ns;
    process->events_ns = checkpoint->events_ns;
    process->flags_ns = checkpoint->flags_ns;
    process->peak_bytes = MAX(process->peak_bytes, checkpoint->peak_bytes);
    reducer->tracer_lost = checkpoint->lost_records;
    if (!checkpoint->keeps_rows) {
        g_array_set_size(reducer->held, 0);
        g_array_append_vals(reducer->held, reducer->arriving->data, reducer->arriving->len);
    }
    g_array_set_size(reducer->arriving, 0);
}

void reducer_take(void *data, const struct event *event) {
    struct reducer *reducer = data;
    const struct record *record = &event->record;
    const struct function_total_record *total = &record->function_total;
    switch (record->kind) {
    case RECORD_COMMAND: take_command(reducer, event); break;
    case RECORD_CALL: take_call(reducer, event); break;
    case RECORD_SITE_TOTAL: take_site_total(reducer, event); break;
    case RECORD_MEMORY: take_memory(reducer, &record->memory); break;
    case RECORD_TIMELINE: take_timeline(reducer, record->timeline); break;
    case RECORD_CHECKPOINT: take_checkpoint(reducer, &record->checkpoint); break;
    case RECORD_PENDING:
    case RECORD_BLOCKED: g_array_append_vals(reducer->arriving, event, 1); break;
    case RECORD_FUNCTION_TOTAL:
        if (!event->selected) break;
        function_row_add(
            profile_function(reducer->profile, reducer->trace->functions[total->function]),
            &(struct function_row){NULL, total->count, total->errors, total->total_ns});
        break;
    default: break;
    }
}

static void settle_pending(struct reducer *reducer, const struct event *event) {
    const struct pending_record *pending = &event->record.pending;
    reducer->process->commands += pending->count;
    if (!event->selected || !pending->count) return;
    figures_add(figures_of(reducer, event), &(struct figures){.calls = pending->count,
                                                              .count = pending->count,
                                                              .unfinished = pending->count,
                                                              .host_ns = pending->host_ns,
                                                              .bytes = pending->bytes});
    struct unfinished row = {event->site, reducer->trace->threads[event->thread].thread,
                             pending->count, elapsed_ns(pending->oldest_enter_ns, reducer->end_ns)};
    g_array_append_val(reducer->process->unfinished, row);
}

static void settle_blocked(struct reducer *reducer, const struct event *event) {
    const struct blocked_record *blocked = &event->record.blocked;
    const struct trace *trace = reducer->trace;
    if (!event->selected) return;
    const struct site *site = INTERN(struct site, .function = trace->functions[blocked->function],
                                     .stack = trace->stacks[blocked->stack]);
    struct unfinished row = {site, trace->threads[event->thread].thread, 0,
                             elapsed_ns(blocked->enter_ns, reducer->end_ns)};
    g_array_append_val(reducer->process->unfinished, row);
}

/* A release may be among lost records, and a running program may yet release what it holds. */
static void settle_leaks(struct reducer *reducer) {
    const struct process *process = reducer->process;
    if (!process->complete || process->damaged_chunks || process->lost_records) return;
    FOR_EACH (struct memory_row, row, reducer->profile->memory) {
        if (row->buffer->kind == BUFFER_VIEW || row->allocated < 0 || row->allocated_bytes < 0)
            continue;
        row->leaked = (uint64_t)row->allocated - MIN(row->freed, (uint64_t)row->allocated);
        row->leaked_bytes =
            (uint64_t)row->allocated_bytes - MIN(row->freed_bytes, (uint64_t)row->allocated_bytes);
    }
}

static void warn_of_damage(const struct trace *trace, struct profile *profile, uint64_t skipped) {
    const char *path = trace->identity.path;
    if (trace->followed)
        profile_warn(profile, "%s holds the traces of several processes; only the first is read.",
                     path);
    if (trace->damaged_chunks > trace->followed)
        profile_warn(profile,
                     "%s is damaged: %s chunk%s cannot be read, so figures may be too low.", path,
                     COUNT(trace->damaged_chunks), PLURAL(trace->damaged_chunks));
    if (skipped)
        profile_warn(profile, "%s: left out %s record%s that made no sense or went past a limit.",
                     path, COUNT(skipped), PLURAL(skipped));
    if (trace->cut || trace->size_bytes == TRACE_HEADER_SIZE)
        profile_warn(profile, "%s is cut short; what it holds is reported.", path);
    FOR_EACH_VALUE (const char, warning, trace->warnings) profile_warn(profile, "%s", warning);
}

static void settle(struct reducer *reducer, uint64_t skipped) {
    const struct trace *trace = reducer->trace;
    struct process *process = reducer->process;
    skipped += trace->bad_definitions;
    process->wall_ns = elapsed_ns(trace->identity.start_ns ?: reducer->begin_ns, reducer->end_ns);
    process->lost_records += reducer->tracer_lost + skipped;
    process->damaged_chunks = trace->damaged_chunks;
    process->threads = trace->thread_count - 1;
    process->corrected = trace->corrections != NULL;
    process->outruns_host = trace->outruns_host;
    process->complete &= !trace->cut; /* calls after exit() began are recorded too */
    take_timeline(reducer, (struct timeline_record){.time_ns = reducer->end_ns});
    FOR_EACH_IN (const struct event, event, reducer->held)
        (event->record.kind == RECORD_PENDING ? settle_pending : settle_blocked)(reducer, event);
    settle_leaks(reducer);
    estimate_untimed(reducer->profile, reducer->samples);
    warn_of_damage(trace, reducer->profile, skipped);
    warn_of_stamps(trace, reducer->profile);
}

struct reducer *reducer_new(const struct trace *trace) {
    struct reducer *reducer = g_new(struct reducer, 1);
    struct profile *profile = profile_new();
    *reducer = (struct reducer){.trace = trace,
                                .profile = profile,
                                .process = profile_add_process(profile, &trace->identity),
                                .sites = g_new0(struct site_state, trace->site_count),
                                .samples = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                .begin_ns = UINT64_MAX,
                                .held = g_array_new(FALSE, FALSE, sizeof(struct event)),
                                .arriving = g_array_new(FALSE, FALSE, sizeof(struct event))};
    return reducer;
}

struct profile *reducer_finish(struct reducer *reducer, uint64_t skipped) {
    struct profile *profile = reducer->profile;
    settle(reducer, skipped);
    g_hash_table_unref(reducer->samples);
    g_free(reducer->sites);
    g_array_unref(reducer->held);
    g_array_unref(reducer->arriving);
    g_free(reducer);
    return profile;
}
