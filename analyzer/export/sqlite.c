/* A profile and its timeline as an SQLite database. */
#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/explain/explain.h"
#include "analyzer/export/axis.h"
#include "analyzer/export/database.h"
#include "analyzer/host/host.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"
#include "analyzer/profile/places.h"
#include "analyzer/regions/regions.h"
#include "analyzer/regions/rows.h"

struct writer {
    const struct profile *profile;
    struct database *database;
    GHashTable *devices, *stacks, *sites; /* by entity */
    uint64_t process_id;
    uint64_t thread_base, queue_base; /* what to add to the current trace's ids */
};

/* Gives the entity its id, and tells whether that is new. */
static bool number(GHashTable *ids, const void *entity, struct cell *id) {
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(ids, entity));
    *id = NUMBER_IF(entity != NULL, known ? known : g_hash_table_size(ids) + 1);
    if (known || !entity) return false;
    return g_hash_table_insert(ids, (void *)entity, GUINT_TO_POINTER(id->value));
}

static struct cell device_id(struct writer *writer, const struct device *device) {
    struct cell id;
    if (number(writer->devices, device, &id))
        INSERT(writer->database, devices, id, TEXT(device->name), TEXT(device->vendor),
               TEXT(device->driver), TEXT(device->platform), NUMBER(device->compute_units));
    return id;
}

static struct cell stack_id(struct writer *writer, const struct stack *stack) {
    struct cell id;
    if (!number(writer->stacks, stack, &id)) return id;
    INSERT(writer->database, stacks, id, TEXT(caller_text(writer->profile, stack)),
           NUMBER(stack->cut));
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        const struct frame *frame = stack->frames[depth];
        INSERT(writer->database, frames, id, NUMBER(depth), TEXT(frame->function),
               TEXT(frame->file), NUMBER_IF(frame->line > 0, frame->line), TEXT(frame->module),
               NUMBER_IF(frame->offset > 0, frame->offset));
    }
    return id;
}

static struct cell site_id(struct writer *writer, const struct site *site) {
    struct cell id;
    if (!number(writer->sites, site, &id)) return id;
    uint64_t items = 1;
    for (unsigned i = 0; i < MIN(site->dimensions, 3); i++) items *= site->global[i];
    INSERT(writer->database, sites, id, TEXT(op_name(site->op)), TEXT(site_name(site)),
           TEXT(site_label(writer->profile, site)), TEXT(site->function),
           TEXT(caller_text(writer->profile, site->stack)), stack_id(writer, site->stack),
           device_id(writer, site->device), TEXT(site->region ? region_text(site->region) : NULL),
           TEXT(site->buffer ? buffer_text(site->buffer) : NULL),
           TEXT(site->dimensions ? size_text(site) : NULL), NUMBER_IF(site->dimensions > 0, items),
           NUMBER(site->blocking));
    return id;
}

/* ---- The timeline ---- */

/* Id 0 of a trace stands for none. */
static struct cell own_id(uint64_t base, uint32_t id) {
    return NUMBER_IF(id > 0, base + id);
}

static void add_command(struct writer *writer, const struct axis *axis, const struct event *event) {
    const struct command_record *command = &event->record.command;
    bool timed = event->timed;
    struct stamps stamps = timed ? axis_stamps(axis, event) : (struct stamps){0};
    INSERT(writer->database, commands, site_id(writer, event->site),
           own_id(writer->thread_base, event->thread), own_id(writer->queue_base, event->queue),
           TEXT(command_state_text(command->state, event->timed)), NUMBER(command->error),
           NUMBER(command->bytes), NUMBER(axis_ns(axis, command->enter_ns)),
           NUMBER(axis_ns(axis, command->return_ns)), NUMBER_IF(timed, stamps.queued_ns),
           NUMBER_IF(timed, stamps.submit_ns), NUMBER_IF(timed, stamps.start_ns),
           NUMBER_IF(timed, stamps.end_ns), NUMBER_IF(timed, event_device_ns(event)));
}

static void add_sample(struct writer *writer, const struct axis *axis, const struct event *event) {
    static const char *const states[] = {[HOST_RUNNING] = "running",
                                         [HOST_KERNEL] = "system",
                                         [HOST_PREEMPTED] = "preempted",
                                         [HOST_BLOCKED] = "blocked"};
    const struct host_sample_record *sample = &event->record.host_sample;
    const struct stack *stack = axis_host_code(axis, event);
    INSERT(writer->database, samples, own_id(writer->thread_base, event->thread),
           stack_id(writer, stack), TEXT(states[sample->state]), NUMBER(sample->in_call != 0),
           NUMBER(axis_ns(axis, sample->time_ns)), NUMBER(sample->duration_ns));
}

static const char *owner_text(const struct trace *trace, uint32_t thread) {
    enum thread_owner owner = trace->threads[thread].owner;
    if (!trace->sampling.start_ns) return NULL;
    return owner == OWNER_PROGRAM ? "program" : owner == OWNER_MPI ? "mpi" : "driver";
}

static void add_event(struct writer *writer, const struct axis *axis, const struct event *event) {
    const struct record *record = &event->record;
    if (record->kind == RECORD_COMMAND) {
        add_command(writer, axis, event);
    } else if (record->kind == RECORD_CALL) {
        const struct call_record *call = &record->call;
        uint32_t op = event->site->op;
        INSERT(writer->database, calls, site_id(writer, event->site),
               own_id(writer->thread_base, event->thread), own_id(writer->queue_base, event->queue),
               NUMBER(call->error), NUMBER_IF(op_has_bytes(op), call->value),
               NUMBER(axis_ns(axis, call->enter_ns)), NUMBER(call->duration_ns));
    } else if (record->kind == RECORD_REGION_SPAN) {
        const struct region_span_record *span = &record->region_span;
        INSERT(writer->database, region_visits,
               TEXT(region_text(axis->trace->regions[span->region])),
               own_id(writer->thread_base, event->thread), NUMBER(axis_ns(axis, span->begin_ns)),
               NUMBER(span->duration_ns));
    } else if (record->kind == RECORD_HOST_SAMPLE) {
        add_sample(writer, axis, event);
    } else if (record->kind == RECORD_MEMORY) {
        INSERT(writer->database, memory, NUMBER(writer->process_id),
               NUMBER(axis_ns(axis, record->memory.time_ns)), NUMBER(record->memory.live_bytes));
    }
}

static bool add_process(const struct axis *axis, void *data) {
    struct writer *writer = data;
    const struct trace *trace = axis->trace;
    const struct process *process = axis->process;
    const struct identity *identity = &process->identity;
    struct cell id = NUMBER(++writer->process_id);
    INSERT(writer->database, processes, id, NUMBER(identity->pid),
           NUMBER_IF(identity->rank != NO_RANK, identity->rank), TEXT(identity->host),
           TEXT(identity->command), NUMBER(axis_ns(axis, identity->start_ns)),
           NUMBER(process->wall_ns), NUMBER(process->complete), NUMBER(process->summed));
    for (uint32_t i = 1; i < trace->thread_count; i++)
        INSERT(writer->database, threads, own_id(writer->thread_base, i), id,
               NUMBER(trace->threads[i].tid), TEXT(trace->threads[i].thread->name),
               TEXT(owner_text(trace, i)));
    for (uint32_t i = 1; i < trace->queue_count; i++)
        INSERT(writer->database, queues, own_id(writer->queue_base, i), id,
               device_id(writer, trace->queues[i].device), NUMBER(trace->queues[i].out_of_order));

    const struct event *event = NULL;
    while (!database_failed(writer->database) && (event = axis_next(axis)))
        add_event(writer, axis, event);
    writer->thread_base += trace->thread_count - 1;
    writer->queue_base += trace->queue_count - 1;
    return !database_failed(writer->database);
}

/* ---- Totals ---- */

static void add_totals(struct writer *writer) {
    FOR_EACH (const struct row, row, writer->profile->rows) {
        const struct figures *figures = &row->figures;
        bool timed = figures->time.count > 0;
        INSERT(writer->database, totals, site_id(writer, row->site), TEXT(row->thread->name),
               NUMBER(figures->count), NUMBER(figures->errors), NUMBER(figures->untimed),
               NUMBER(figures->bytes), NUMBER(figures->host_ns), NUMBER(figures_total_ns(figures)),
               NUMBER(figures_estimated_part_ns(figures)), NUMBER_IF(timed, figures->time.min_ns),
               NUMBER_IF(timed, total_median_ns(&figures->time)),
               NUMBER_IF(timed, figures->time.max_ns), NUMBER(figures_margin_ns(figures)),
               NUMBER(figures->invalid));
    }
}

static void add_lists(struct writer *writer) {
    const struct profile *profile = writer->profile;
    g_autoptr(GPtrArray) calls = profile_calls(profile);
    FOR_EACH (const struct function_row, row, calls)
        INSERT(writer->database, functions, TEXT(row->name), NUMBER(row->count),
               NUMBER(row->errors), NUMBER(row->total_ns));
    g_autoptr(GPtrArray) buffers = profile_buffers(profile);
    FOR_EACH (const struct memory_row, row, buffers)
        if (row->leaked_bytes > 0)
            INSERT(writer->database, leaks, stack_id(writer, row->buffer->stack),
                   NUMBER(row->leaked_bytes));
    FOR_EACH (const struct host_row, row, host_rows(profile, HOST_PROGRAM))
        INSERT(writer->database, host, stack_id(writer, row->stack), TEXT(row->thread->name),
               NUMBER(row->figures.running_ns), NUMBER(row->figures.blocked_ns),
               NUMBER(row->figures.device_idle_ns));
    for (guint i = 0; i < profile->warnings->len; i++)
        INSERT(writer->database, warnings, TEXT(profile->warnings->pdata[i]));
}

static void add_regions(struct writer *writer) {
    if (!regions_of(writer->profile)) return;
    g_autoptr(GPtrArray) rows = regions_by_name(regions_of(writer->profile));
    FOR_EACH (const struct region_row, row, rows)
        INSERT(writer->database, regions, TEXT(region_text(row->region)), NUMBER(row->count),
               NUMBER(row->wall_ns), NUMBER(row->self_ns), NUMBER(row->device_ns),
               NUMBER(row->device_estimated_ns), NUMBER(row->device_incomplete));
}

static void add_blame(struct writer *writer, const struct explanation *explanation) {
    if (!explanation) return;
    g_autoptr(GPtrArray) idle = idle_by_stack(explanation);
    FOR_EACH (const struct site_blame, row, idle)
        INSERT(writer->database, idle, stack_id(writer, row->site->stack),
               NUMBER(figures_idle_ns(&row->figures)));
    g_autoptr(GPtrArray) waits = waits_by_stack(explanation);
    FOR_EACH (const struct wait_blame, row, waits)
        INSERT(writer->database, waits, stack_id(writer, row->wait->stack),
               TEXT(row->command ? site_name(row->command) : NULL), NUMBER(row->total_ns));
}

static bool write_sqlite(const struct report *report, GError **error) {
    const char *path = report->options->output_path;
    if (!path) return fail(error, "--format sqlite writes a file: name it with -o PATH");
    struct database *database = database_open(path, error);
    if (!database) return false;

    g_autoptr(GHashTable) devices = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) stacks = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) sites = g_hash_table_new(NULL, NULL);
    struct writer writer = {report->profile, database, devices, stacks, sites, 0, 0, 0};
    add_totals(&writer);
    add_lists(&writer);
    add_regions(&writer);
    add_blame(&writer, explanation_of(report->profile));
    bool ok = axis_each(report, add_process, &writer, error);
    return database_close(database, ok, error);
}

const struct output output_sqlite = {
    .name = "sqlite",
    .summary = "A database of every command and call; needs -o",
    .needs_traces = true,
    .opens_file = true,
    .write = write_sqlite,
};
