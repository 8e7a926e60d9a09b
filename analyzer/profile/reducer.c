#include "analyzer/profile/reducer.h"

#include "analyzer/profile/estimate.h"
#include "analyzer/text/text.h"
#include "format/chunk.h"

/* By site id. Most sites are used by one thread, so the last row is nearly always the next. */
struct site_state {
    uint32_t thread_id; /* UINT32_MAX before the site's first event */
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
    uint32_t odds;       /* of the next of those */
};

G_GNUC_NO_INLINE static void change_thread(struct reducer *reducer, uint32_t site, uint32_t id) {
    struct site_state *state = &reducer->sites[site];
    const struct thread *thread = reducer->trace->threads[id].thread;
    state->thread_id = id;
    if (state->thread == thread) return;
    state->thread = thread;
    state->figures =
        &profile_row(reducer->profile, reducer->trace->sites[site].site, thread)->figures;
    if (!state->figures->order || site < state->figures->order) state->figures->order = site;
}

static inline struct figures *figures_of(struct reducer *reducer, uint32_t site, uint32_t thread) {
    const struct site_state *state = &reducer->sites[site];
    if (G_UNLIKELY(state->thread_id != thread)) change_thread(reducer, site, thread);
    return state->figures;
}

static inline void add_time(struct total *total, uint64_t duration_ns) {
    if (G_UNLIKELY(total_add(total, duration_ns) < 0)) g_error("out of memory");
}

static inline void note_first(struct figures *figures, uint64_t duration_ns) {
    if (G_LIKELY(figures->first_count)) return;
    figures->first_count = 1;
    figures->first_ns = duration_ns;
}

static inline void note_time(struct reducer *reducer, uint64_t begin_ns, uint64_t end_ns) {
    if (G_UNLIKELY(begin_ns < reducer->begin_ns)) reducer->begin_ns = begin_ns;
    reducer->end_ns = MAX(reducer->end_ns, end_ns);
}

static inline void take_command(struct reducer *reducer, const struct event *event) {
    const struct command_record *command = &event->record.command;
    note_time(reducer, command->enter_ns, command->return_ns);
    reducer->process->commands += command->state != COMMAND_REFUSED;
    if (G_UNLIKELY(reducer->held->len)) g_array_set_size(reducer->held, 0);
    if (!event->selected) return;

    struct figures *figures = figures_of(reducer, command->site, command->thread);
    figures->calls++;
    figures->host_ns += command->return_ns - command->enter_ns;
    if (G_UNLIKELY(command->state == COMMAND_REFUSED)) {
        figures->errors++;
        return;
    }
    figures->count++;
    figures->bytes += command->bytes;
    if (G_UNLIKELY(!event->timed)) {
        figures->untimed += command->state == COMMAND_UNTIMED;
        figures->failed += command->state == COMMAND_FAILED;
        figures->invalid += command->state <= COMMAND_SAMPLED;
        return;
    }
    uint64_t duration_ns = command->stamps.end_ns - command->stamps.start_ns;
    figures->delay_ns += command->stamps.start_ns - command->stamps.queued_ns;
    note_first(figures, duration_ns);
    add_time(&figures->time, duration_ns);
    if (command->bytes) figures_note_rate(figures, command->bytes, duration_ns);
    if (G_UNLIKELY(command->state == COMMAND_SAMPLED))
        sample_add(sample_of(reducer->samples, event->site), duration_ns, reducer->odds);
}

static inline void take_call(struct reducer *reducer, const struct event *event) {
    const struct call_record *call = &event->record.call;
    note_time(reducer, call->enter_ns, call->enter_ns + call->duration_ns);
    if (!event->selected) return;
    struct figures *figures = figures_of(reducer, call->site, call->thread);
    figures->calls++;
    figures->count++;
    if (G_UNLIKELY(call->error)) figures->errors++;
    figures->host_ns += call->duration_ns;
    if (event->site->op == OP_ALLOCATE || event->site->op == OP_FREE) figures->bytes += call->value;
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
    struct figures *figures = figures_of(reducer, total->site, total->thread);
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
    memory_row_add(profile_memory(reducer->profile, buffer),
                   &(struct memory_row){.allocated = memory->allocated,
                                        .allocated_bytes = memory->allocated_bytes,
                                        .freed = memory->freed,
                                        .freed_bytes = memory->freed_bytes,
                                        .largest_bytes = memory->largest_bytes});
}

static uint64_t elapsed_ns(uint64_t from_ns, uint64_t to_ns) {
    return to_ns > from_ns ? to_ns - from_ns : 0;
}

static void take_timeline(struct reducer *reducer, struct timeline_record next) {
    struct process *process = reducer->process;
    uint64_t span_ns = elapsed_ns(reducer->timeline.time_ns, next.time_ns);
    if (reducer->timeline.state == TIMELINE_OVER_BUDGET) process->over_budget_ns += span_ns;
    if (reducer->timeline.state == TIMELINE_STALLED) process->stalled_ns += span_ns;
    if (reducer->timeline.state == TIMELINE_PAUSED) process->paused_ns += span_ns;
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
    process->peak_bytes = MAX(process->peak_bytes, checkpoint->peak_bytes);
    reducer->tracer_lost = checkpoint->lost_records;
    if (!checkpoint->keeps_rows) {
        g_array_set_size(reducer->held, 0);
        g_array_append_vals(reducer->held, reducer->arriving->data, reducer->arriving->len);
    }
    g_array_set_size(reducer->arriving, 0);
}

G_GNUC_NO_INLINE static void take_other(struct reducer *reducer, const struct event *event) {
    const struct record *record = &event->record;
    const struct function_total_record *total = &record->function_total;
    switch (record->kind) {
    case RECORD_SITE_TOTAL: take_site_total(reducer, event); break;
    case RECORD_MEMORY: take_memory(reducer, &record->memory); break;
    case RECORD_ODDS: reducer->odds = record->odds.odds; break;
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
    figures_add(figures_of(reducer, pending->site, pending->thread),
                &(struct figures){.calls = pending->count,
                                  .count = pending->count,
                                  .unfinished = pending->count,
                                  .host_ns = pending->host_ns,
                                  .bytes = pending->bytes});
    struct unfinished row = {event->site, reducer->trace->threads[pending->thread].thread,
                             pending->count, elapsed_ns(pending->oldest_enter_ns, reducer->end_ns)};
    g_array_append_val(reducer->process->unfinished, row);
}

static void settle_blocked(struct reducer *reducer, const struct event *event) {
    const struct blocked_record *blocked = &event->record.blocked;
    const struct trace *trace = reducer->trace;
    if (!event->selected) return;
    const struct site *site = INTERN(struct site, .function = trace->functions[blocked->function],
                                     .stack = trace->stacks[blocked->stack]);
    struct unfinished row = {site, trace->threads[blocked->thread].thread, 0,
                             elapsed_ns(blocked->enter_ns, reducer->end_ns)};
    g_array_append_val(reducer->process->unfinished, row);
}

/* A release may be among lost records, and a running program may yet release what it holds. */
static void settle_leaks(struct reducer *reducer) {
    const struct process *process = reducer->process;
    if (!process->complete || process->damaged_chunks || process->lost_records) return;
    for (guint i = 0; i < reducer->profile->memory->len; i++) {
        struct memory_row *row = reducer->profile->memory->pdata[i];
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
    GHashTableIter warnings;
    g_hash_table_iter_init(&warnings, trace->warnings);
    for (void *warning; g_hash_table_iter_next(&warnings, &warning, NULL);)
        profile_warn(profile, "%s", (const char *)warning);
}

static void settle(struct reducer *reducer, uint64_t skipped) {
    const struct trace *trace = reducer->trace;
    struct process *process = reducer->process;
    skipped += trace->bad_definitions;
    process->wall_ns = elapsed_ns(trace->identity.start_ns ?: reducer->begin_ns, reducer->end_ns);
    process->lost_records += reducer->tracer_lost + skipped;
    process->damaged_chunks = trace->damaged_chunks;
    process->complete &= !trace->cut; /* calls after exit() began are recorded too */
    take_timeline(reducer, (struct timeline_record){.time_ns = reducer->end_ns});
    for (guint i = 0; i < reducer->held->len; i++) {
        const struct event *event = &g_array_index(reducer->held, struct event, i);
        (event->record.kind == RECORD_PENDING ? settle_pending : settle_blocked)(reducer, event);
    }
    settle_leaks(reducer);
    estimate_untimed(reducer->profile, reducer->samples);
    warn_of_damage(trace, reducer->profile, skipped);
}

void reducer_take(struct reducer *reducer, struct events events) {
    for (const struct event *event = events.first; event < events.end; event++) {
        if (G_LIKELY(event->record.kind == RECORD_COMMAND))
            take_command(reducer, event);
        else if (event->record.kind == RECORD_CALL)
            take_call(reducer, event);
        else
            take_other(reducer, event);
    }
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
    for (uint32_t id = 0; id < trace->site_count; id++) reducer->sites[id].thread_id = UINT32_MAX;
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
