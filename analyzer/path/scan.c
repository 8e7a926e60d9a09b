#include "analyzer/path/scan.h"

#include "analyzer/base/each.h"
#include "analyzer/base/heap.h"
#include "analyzer/graph/activity.h"
#include "analyzer/path/stretches.h"
#include "analyzer/profile/estimate.h"

struct scan_queue {
    bool is_named; /* some of its events are */
    uint64_t last_number;
};

struct scan_device {
    uint64_t end_ns; /* of its kernels so far */
    uint32_t queue;  /* of the one that ends then */
};

struct scan_thread {
    bool acts;
    uint64_t sampled_ns; /* the start of its first sample, or 0 */
    uint64_t running_ns;
};

/* After the trace's own sites come these. */
enum { SITE_CALLBACK, SITE_SET, SITE_BIRTH };

enum {
    LEAST_HELPER_DIVISOR = 20,  /* of the wall time, for a thread to count as working */
    LEAST_POLL_GAP_NS = 100000, /* between two queries, for that to be more than the loop */
};

struct scan {
    const struct trace *trace;
    struct history *history;
    struct stretches *stretches;
    struct scan_queue *queues;
    struct scan_device *devices;
    struct scan_thread *threads;
    struct heap later; /* struct action, by its time: those that are known before that has come */
    struct action_cursor out;
};

static void add_site(struct history *history, const char *function) {
    struct history_site site = {
        .site = INTERN(struct site, intern_text(function), .stack = intern_stack(NULL, 0, false))};
    g_array_append_val(history->sites, site);
}

void *history_scan_begin(const struct trace *trace) {
    if (trace->options->without_model) return NULL;
    struct history *history = history_new();
    history->path = trace->identity.path;
    history->names_events = trace->identity.trace_format > 1;
    history->period_ns = 1000000000 / MAX(trace->sampling.rate, 1);
    add_site(history, "exit");
    for (uint32_t id = 1; id < trace->site_count; id++)
        g_array_append_vals(
            history->sites,
            &(struct history_site){trace->sites[id].site, .device = trace->sites[id].device_id}, 1);
    add_site(history, "callback");
    add_site(history, "clSetUserEventStatus");
    add_site(history, "pthread_create");
    for (uint32_t id = 0; id < trace->queue_count; id++)
        g_array_append_vals(history->queues,
                            &(struct history_queue){.out_of_order = trace->queues[id].out_of_order},
                            1);
    g_array_set_size(history->last_ns, trace->thread_count);
    g_array_set_size(history->overlaps, trace->device_count);
    struct scan *scan = g_new(struct scan, 1);
    *scan = (struct scan){trace,
                          history,
                          stretches_new(trace),
                          g_new0(struct scan_queue, trace->queue_count),
                          g_new0(struct scan_device, trace->device_count),
                          g_new0(struct scan_thread, trace->thread_count),
                          .out.bytes.spool = history->spool};
    return scan;
}

void history_scan_survey(void *state, const struct event *event) {
    struct scan *scan = state;
    if (event->record.kind == RECORD_DEPENDENCY) scan->queues[event->queue].is_named = true;
    struct scan_thread *thread = &scan->threads[event->thread];
    thread->acts |= event->site || event->record.kind == RECORD_DEPENDENCY;
    if (event->site) return;
    const struct host_sample_record *sample = &event->record.host_sample;
    if (event->record.kind == RECORD_HOST_SAMPLE) {
        thread->sampled_ns = thread->sampled_ns ?: host_sample_end_ns(sample) - sample->duration_ns;
        thread->running_ns += sample->state == HOST_BLOCKED ? 0 : sample->duration_ns;
    }
    stretches_survey(scan->stretches, event);
}

static void add_later(struct scan *scan, struct action action) {
    heap_push(&scan->later, (int64_t)action.time_ns, g_memdup2(&action, sizeof action));
}

/* Samples tell when a thread began. */
static void survey_thread(struct scan *scan, uint32_t id, const struct process *process) {
    const struct scan_thread *thread = &scan->threads[id];
    if (scan->trace->threads[id].thread->is_main)
        scan->history->main_thread = scan->history->main_thread ?: id;
    else if (thread->acts && thread->sampled_ns)
        add_later(scan, (struct action){ACTION_CALL, .thread = id,
                                        .site = scan->trace->site_count + SITE_BIRTH,
                                        .time_ns = thread->sampled_ns});
    else if (scan->trace->threads[id].owner == OWNER_PROGRAM)
        scan->history->has_helpers |= thread->running_ns > process->wall_ns / LEAST_HELPER_DIVISOR;
}

/* The call that the main thread has never left. */
static void survey_hang(struct scan *scan, const struct process *process) {
    FOR_EACH_IN (const struct unfinished, row, process->unfinished) {
        if (row->count || !row->thread->is_main || process->complete) continue;
        add_later(scan, (struct action){ACTION_CALL, .thread = (uint32_t)scan->history->main_thread,
                                        .site = scan->history->sites->len,
                                        .time_ns = process->identity.start_ns + process->wall_ns -
                                                   row->age_ns,
                                        .duration_ns = row->age_ns});
        g_array_append_vals(scan->history->sites, &(struct history_site){.site = row->site}, 1);
    }
}

void history_scan_surveyed(void *state, const struct profile *profile) {
    struct scan *scan = state;
    g_autoptr(GHashTable) means = untimed_means(profile);
    FOR_EACH_IN (struct history_site, site, scan->history->sites)
        site->untimed_ns = GPOINTER_TO_SIZE(g_hash_table_lookup(means, site->site));
    for (uint32_t id = 0; id < scan->trace->thread_count; id++)
        survey_thread(scan, id, profile->processes->pdata[0]);
    survey_hang(scan, profile->processes->pdata[0]);
}

static void add_action(struct scan *scan, struct action *action) {
    if (action->kind != ACTION_LISTED) {
        action->class = stretches_end(scan->stretches, action);
        g_array_index(scan->history->last_ns, uint64_t, action->thread) = action->time_ns;
    }
    action_write(&scan->out, action);
}

static void take_dependency(struct scan *scan, const struct event *event) {
    const struct dependency_record *dependency = &event->record.dependency;
    struct action action = {ACTION_LISTED + dependency->kind,
                            .thread = event->thread,
                            .queue = event->queue,
                            .site = scan->trace->site_count +
                                    (dependency->kind == DEPENDENCY_SET ? SITE_SET : SITE_CALLBACK),
                            .time_ns = dependency->time_ns,
                            .number = dependency->number};
    uint64_t *last = &scan->queues[event->queue].last_number;
    uint32_t *reach =
        &g_array_index(scan->history->queues, struct history_queue, event->queue).reach;
    if (!event->queue) *last = MAX(*last, action.number);
    if (action.number && action.number <= *last)
        *reach = MAX(*reach, MIN(*last - action.number, TRACE_MAX_ID) + 1);
    if (action.number || action.kind != ACTION_CALLBACK) add_action(scan, &action);
}

/* Some drivers start a queue's kernel a little before the previous one has ended. */
static void take_kernel(struct scan *scan, const struct event *event) {
    uint32_t id = scan->trace->sites[event->site_id].device_id;
    struct scan_device *device = &scan->devices[id];
    if (event->start_ns < device->end_ns &&
        (event->queue != device->queue || scan->trace->queues[event->queue].out_of_order))
        g_array_index(scan->history->overlaps, bool, id) = true;
    if (event->end_ns > device->end_ns) *device = (struct scan_device){event->end_ns, event->queue};
}

static void describe_command(struct scan *scan, const struct event *event, struct action *action) {
    const struct command_record *command = &event->record.command;
    struct history_site *site =
        &g_array_index(scan->history->sites, struct history_site, event->site_id);
    struct scan_queue *queue = &scan->queues[event->queue];
    action->is_refused = command->state == COMMAND_REFUSED;
    action->is_timed = event->timed;
    if (event->queue && queue->is_named) {
        action->number = command->number;
        queue->last_number = MAX(queue->last_number, command->number);
    }
    action->start_ns = event->started_ns;
    action->run_ns = event->timed         ? event_device_ns(event)
                     : action->is_refused ? 0
                                          : site->untimed_ns;
    site->work_ns += action->run_ns;
}

static void take_call(struct scan *scan, const struct event *event) {
    struct action action = {ACTION_CALL,
                            event->selected,
                            .thread = event->thread,
                            .queue = event->queue,
                            .site = event->site_id,
                            .time_ns = event->start_ns,
                            .duration_ns = event->end_ns - event->start_ns};
    if (event->record.kind == RECORD_COMMAND) describe_command(scan, event, &action);
    if (op_is_mpi(event->site->op) && !site_communicates(event->site))
        scan->history->gates[!site_starts_mpi(event->site)] =
            (struct gate){event->start_ns, event->thread};
    /* What a thread does between two queries it does at least once, however soon the command ends.
     */
    uint64_t queries = event->site->op == OP_POLL ? event->record.call.value : 0;
    uint64_t gap_ns = queries > 1 ? action.duration_ns / (queries - 1) : 0;
    if (gap_ns < LEAST_POLL_GAP_NS) return add_action(scan, &action);
    action.time_ns += gap_ns;
    action.duration_ns -= gap_ns;
    add_later(scan, action);
}

/* A thread that has acted needs no birth. */
static void take_later(struct scan *scan, int64_t until_ns) {
    while (scan->later.count && heap_least(&scan->later) <= until_ns) {
        g_autofree struct action *action = heap_pop(&scan->later);
        if (action->site != scan->trace->site_count + SITE_BIRTH ||
            !g_array_index(scan->history->last_ns, uint64_t, action->thread))
            add_action(scan, action);
    }
}

void history_scan_take(void *state, const struct event *event) {
    struct scan *scan = state;
    if (scan->later.count) take_later(scan, (int64_t)event->start_ns - 1);
    if (event->on_device) {
        if (event->site->op == OP_KERNEL) take_kernel(scan, event);
    } else if (event->site) {
        take_call(scan, event);
    } else if (event->record.kind == RECORD_DEPENDENCY) {
        take_dependency(scan, event);
    } else {
        stretches_take(scan->stretches, event);
    }
}

struct history *history_scan_end(void *state, const struct profile *profile) {
    struct scan *scan = state;
    struct history *history = scan->history;
    const struct process *process = profile->processes->pdata[0];
    take_later(scan, INT64_MAX);
    add_action(scan, &(struct action){ACTION_CALL, .thread = (uint32_t)history->main_thread,
                                      .site = SITE_EXIT,
                                      .time_ns = process->identity.start_ns + process->wall_ns});
    FOR_EACH_IN (const uint64_t, last_ns, history->last_ns)
        history->calling_threads += *last_ns != 0;
    spool_flush(&scan->out.bytes);
    stretches_finish(scan->stretches, history);
    g_free(scan->queues);
    g_free(scan->devices);
    g_free(scan->threads);
    g_free(scan->later.entries);
    g_free(scan);
    return history;
}
