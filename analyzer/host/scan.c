/* A sample counts whole for what held at its moment, or not at all. Cutting it at the edges of
 * calls would take time from the code that follows each call, and give it to the code before the
 * next. */
#include "analyzer/host/scan.h"

#include "analyzer/base/each.h"
#include "analyzer/base/index.h"
#include "analyzer/host/host_time.h"
#include "analyzer/host/refusal.h"

enum { MAX_DEVICES = 64 }; /* the gaps of further ones name no host code */

/* A stretch that only its end assigns to a thread: a gap in a device's work, or time in which no
 * device works and no thread is in a traced call. The latter is the rest. */
struct stretch {
    uint64_t from_ns;   /* UINT64_MAX while that is not known */
    int64_t enqueued;   /* commands that have not started; with any, there is no such stretch */
    GPtrArray *tallies; /* with time in it */
};

enum { REST = 0, FIRST_DEVICE = 1 };

struct tally_key {
    uint32_t thread, stack;
    uint32_t blocked, in_call;
};

struct tally {
    struct tally_key key;
    struct host_row *row;
    /* By stretch. Devices can be idle together, and `fresh_ns` has counted for none of them. */
    struct pending {
        uint64_t time_ns, fresh_ns;
    } pending[];
};

struct scan_thread {
    bool calls; /* it makes traced calls */
    uint64_t return_ns;
};

struct scan {
    const struct trace *trace;
    struct host_time *host;
    struct scan_thread *threads;
    struct host_row in_calls; /* that are only counted, and so lie in the rest */
    GPtrArray *tallies;
    GHashTable *index;
    uint32_t main_thread, stretch_count;
    struct stretch stretches[FIRST_DEVICE + MAX_DEVICES + 1];
};

void *host_scan_begin(const struct trace *trace) {
    if (!trace->sampling.id) return NULL;
    struct scan *scan = g_new(struct scan, 1);
    *scan =
        (struct scan){trace,
                      host_time_new(),
                      g_new0(struct scan_thread, trace->thread_count),
                      .tallies = g_ptr_array_new_with_free_func(g_free),
                      .index = index_new(),
                      .stretch_count = FIRST_DEVICE + MIN(trace->device_count, MAX_DEVICES + 1)};
    for (uint32_t i = 0; i < scan->stretch_count; i++)
        scan->stretches[i] = (struct stretch){i == REST ? 0 : UINT64_MAX, 0, g_ptr_array_new()};
    for (uint32_t id = trace->thread_count; id--;)
        if (trace->threads[id].thread->is_main) scan->main_thread = id;
    return scan;
}

void host_scan_survey(void *state, const struct event *event) {
    struct scan *scan = state;
    if (event->record.kind != RECORD_HOST_SAMPLE) scan->threads[event->thread].calls = true;
    if (event->record.kind == RECORD_CHECKPOINT)
        scan->host->sampling.lost = event->record.checkpoint.lost_samples;
}

/* ---- Samples ---- */

static struct host_row *row_of(struct scan *scan, const struct event *event) {
    const struct trace_thread *thread = &scan->trace->threads[event->thread];
    bool is_own = thread->owner == OWNER_PROGRAM;
    const struct stack *stack = scan->trace->stacks[is_own ? event->record.host_sample.stack : 0];
    return host_time_add(scan->host, is_own ? HOST_PROGRAM : HOST_DRIVER,
                         &(struct host_row){stack_sampled(stack), .thread = thread->thread});
}

static void add_sample(struct host_figures *figures, const struct host_sample_record *sample) {
    *(sample->state == HOST_BLOCKED ? &figures->blocked_ns : &figures->running_ns) +=
        sample->duration_ns;
    if (sample->state == HOST_KERNEL) figures->system_ns += sample->duration_ns;
    if (sample->state == HOST_PREEMPTED) figures->preempted_ns += sample->duration_ns;
}

static uint64_t time_in(const struct scan *scan, const struct stretch *stretch,
                        const struct event *event) {
    const struct host_sample_record *sample = &event->record.host_sample;
    if (stretch->enqueued > 0 || sample->time_ns <= stretch->from_ns) return 0;
    if (sample->state != HOST_BLOCKED || stretch->from_ns <= scan->threads[event->thread].return_ns)
        return sample->duration_ns;
    /* It may be many samples, of a thread that stayed blocked while the stretch began. */
    uint64_t period_ns = MAX(1000000000 / MAX(scan->trace->sampling.rate, 1), 1);
    uint64_t count = (sample->time_ns - stretch->from_ns - 1) / period_ns + 1;
    return MIN(sample->duration_ns, count * period_ns);
}

static void take_sample(struct scan *scan, const struct event *event) {
    const struct host_sample_record *sample = &event->record.host_sample;
    const struct scan_thread *thread = &scan->threads[event->thread];
    bool blocked = sample->state == HOST_BLOCKED;
    if (!event->selected || sample->time_ns <= thread->return_ns) return;
    if (scan->trace->threads[event->thread].owner != OWNER_PROGRAM)
        return add_sample(&row_of(scan, event)->figures, sample);
    if (!thread->calls && event->thread != scan->main_thread) {
        if (sample->in_call) return;
        struct host_figures *figures = &row_of(scan, event)->figures;
        figures->standby_ns += blocked ? sample->duration_ns : 0;
        return add_sample(figures, sample);
    }
    struct tally_key key = {event->thread, sample->stack, blocked, sample->in_call != 0};
    struct tally *tally = index_row(scan->index, scan->tallies, &key, sizeof key,
                                    sizeof *tally + scan->stretch_count * sizeof(struct pending));
    if (!tally->row) tally->row = key.in_call ? &scan->in_calls : row_of(scan, event);
    add_sample(&tally->row->figures, sample);
    for (uint32_t i = 0; i < (key.in_call ? FIRST_DEVICE : scan->stretch_count); i++) {
        uint64_t time_ns = time_in(scan, &scan->stretches[i], event);
        if (time_ns && !tally->pending[i].time_ns)
            g_ptr_array_add(scan->stretches[i].tallies, tally);
        tally->pending[i].time_ns += time_ns;
        tally->pending[i].fresh_ns += time_ns;
    }
}

/* ---- The ends of stretches ---- */

static void forget(struct scan *scan, uint32_t which) {
    FOR_EACH (struct tally, tally, scan->stretches[which].tallies)
        tally->pending[which] = (struct pending){0};
    g_ptr_array_set_size(scan->stretches[which].tallies, 0);
}

/* The main thread stands in for the part in which the other did not yet exist. */
static void end_rest(struct scan *scan, uint32_t thread) {
    const GPtrArray *tallies = scan->stretches[REST].tallies;
    if (!tallies->len) return;
    uint64_t own_ns = 0, main_ns = 0;
    FOR_EACH (const struct tally, tally, tallies) {
        if (tally->key.thread == thread) own_ns += tally->pending[REST].time_ns;
        if (tally->key.thread == scan->main_thread) main_ns += tally->pending[REST].time_ns;
    }
    bool stands_in = scan->threads[thread].return_ns == 0 && main_ns > own_ns;
    FOR_EACH (const struct tally, tally, tallies) {
        uint64_t time_ns = tally->pending[REST].time_ns;
        if (tally->key.thread != thread) {
            if (!stands_in || tally->key.thread != scan->main_thread) continue;
            time_ns = (uint64_t)((unsigned __int128)time_ns * (main_ns - own_ns) / main_ns);
        }
        struct host_figures *figures = &tally->row->figures;
        *(tally->key.blocked ? &figures->rest_blocked_ns : &figures->rest_running_ns) += time_ns;
    }
    forget(scan, REST);
}

static void end_gap(struct scan *scan, uint32_t which, const struct event *event) {
    FOR_EACH (struct tally, tally, scan->stretches[which].tallies) {
        if (tally->key.thread != event->thread || !event->selected) continue;
        struct pending gap = tally->pending[which];
        struct host_row row = {tally->row->stack, tally->row->thread, .before = event->site->stack};
        *(tally->key.blocked ? &row.figures.blocked_ns : &row.figures.running_ns) = gap.time_ns;
        host_time_add(scan->host, HOST_GAPS, &row);
        tally->row->figures.device_idle_ns += gap.fresh_ns;
        /* All gaps reach up to now, so the shorter of two lies within the longer. */
        for (uint32_t i = FIRST_DEVICE; i < scan->stretch_count; i++)
            tally->pending[i].fresh_ns -= MIN(tally->pending[i].fresh_ns, gap.fresh_ns);
    }
    forget(scan, which);
}

/* Until a timed command has run, as at the start. */
static void lose_track(struct scan *scan, uint32_t which) {
    scan->stretches[which].from_ns = UINT64_MAX;
    forget(scan, which);
}

static void begin_after(struct stretch *stretch, uint64_t time_ns) {
    if (stretch->from_ns == UINT64_MAX || stretch->from_ns < time_ns) stretch->from_ns = time_ns;
}

static void take_work(struct scan *scan, const struct event *event) {
    uint32_t which = FIRST_DEVICE + scan->trace->sites[event->site_id].device_id;
    int change = event->on_device ? -1 : event->timed;
    scan->stretches[REST].enqueued += change;
    if (event->on_device) begin_after(&scan->stretches[REST], event->end_ns);
    if (which >= scan->stretch_count) return;
    scan->stretches[which].enqueued += change;
    if (event->on_device)
        begin_after(&scan->stretches[which], event->end_ns);
    else if (event->timed)
        end_gap(scan, which, event);
    else
        lose_track(scan, which);
}

void host_scan_take(void *state, const struct event *event) {
    struct scan *scan = state;
    enum record_kind kind = event->record.kind;
    if (kind == RECORD_HOST_SAMPLE) take_sample(scan, event);
    for (uint32_t i = FIRST_DEVICE; kind == RECORD_TIMELINE && i < scan->stretch_count; i++)
        lose_track(scan, i);
    if (!event->site) return;
    if (!event->on_device) {
        struct scan_thread *thread = &scan->threads[event->thread];
        end_rest(scan, event->thread);
        begin_after(&scan->stretches[REST], event->end_ns);
        thread->return_ns = MAX(thread->return_ns, event->end_ns);
    }
    if (kind == RECORD_COMMAND && event_is_work(event)) take_work(scan, event);
}

static void note_sampling(struct scan *scan) {
    const struct sampling_record *record = &scan->trace->sampling;
    struct host_sampling *sampling = &scan->host->sampling;
    uint64_t start_ns = scan->trace->identity.start_ns;
    sampling->refused = record->refusal != REFUSAL_NONE;
    sampling->refusal = refusal_text(record);
    if (sampling->refused && !record->start_ns) return;
    sampling->processes = 1;
    sampling->mode = intern_text(record->mode == SAMPLING_TIMER ? "timer" : "perf");
    sampling->rate = record->rate;
    sampling->unsampled_ns = record->start_ns - MIN(record->start_ns, start_ns);
    sampling->rest_in_calls_ns =
        scan->in_calls.figures.rest_running_ns + scan->in_calls.figures.rest_blocked_ns;
}

void *host_scan_end(void *state, struct profile *profile) {
    struct scan *scan = state;
    struct process *process = profile->processes->pdata[0];
    bool ends_in_call = false;
    FOR_EACH_IN (const struct unfinished, row, process->unfinished) ends_in_call |= !row->count;
    if (process->complete || !ends_in_call) end_rest(scan, scan->main_thread);
    note_sampling(scan);
    process->threads = 0; /* those that were only sampled have definitions too */
    for (uint32_t id = 1; id < scan->trace->thread_count; id++)
        process->threads += scan->threads[id].calls;

    struct host_time *host = scan->host;
    for (uint32_t i = 0; i < scan->stretch_count; i++)
        g_ptr_array_unref(scan->stretches[i].tallies);
    g_hash_table_unref(scan->index);
    g_ptr_array_unref(scan->tallies);
    g_free(scan->threads);
    g_free(scan);
    return host;
}
