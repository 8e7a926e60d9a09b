/* The page's timeline and heat map, read from the traces. */
#include "analyzer/explain/explain.h"
#include "analyzer/graph/activity.h"
#include "analyzer/html/arrows.h"
#include "analyzer/html/heat.h"
#include "analyzer/html/idle.h"
#include "analyzer/html/tracks.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/labels.h"
#include "analyzer/ranks/ranks.h"

enum {
    MAX_SPANS = 180000,
    MAX_PROCESSES = 32,
    MAX_LATE_RANKS = 8, /* of those */
    MAX_TRACKS = 400,
    MAX_HOST_TRACKS = 300,   /* so that many threads cannot crowd out the queues */
    MAX_SAMPLE_TRACKS = 150, /* nor their samples the calls */
};

/* A thread's latest samples, which are alike and not yet in a span. */
struct sample_run {
    const struct host_code *code;
    uint64_t start_ns, end_ns;
    bool has_run;
};

struct reader {
    struct page *page;
    struct spans spans;
    struct heat *heat;
    GArray *tracks;          /* struct track */
    GHashTable *track_index; /* track_key() -> spans */
    uint64_t events_left_out;
    struct quiver *quiver;
    GArray *late_ranks; /* struct rank_summary */
    guint places_left;  /* for the other processes */

    /* Of the current process. */
    guint process;
    bool is_shown;
    const struct axis *axis;
    const struct trace *trace;
    struct links *links;
    struct timeline_record state;
    struct sample_run *runs; /* by thread */
};

static const char *track_label(const struct reader *reader, enum track_kind kind, uint32_t id) {
    if (kind == TRACK_PATH) return "critical path";
    if (kind == TRACK_ITERATIONS) return "iterations";
    if (kind == TRACK_UNRECORDED) return "no timeline";
    if (kind == TRACK_IDLE)
        return intern_printf("idle: %s",
                             device_label(reader->axis->profile, reader->trace->devices[id]));
    if (kind == TRACK_QUEUE) return axis_queue_text(reader->axis, id);
    if (kind > TRACK_REGIONS && kind < TRACK_CALLS) return "";
    return intern_printf("%s: %s",
                         kind == TRACK_CALLS     ? "calls"
                         : kind == TRACK_POLLS   ? "polling"
                         : kind == TRACK_SAMPLES ? "host code"
                                                 : "regions",
                         reader->trace->threads[id].thread->name);
}

/* `id` is the thread's, queue's or device's. NULL when the page has no room for it. */
static GArray *find_track(struct reader *reader, enum track_kind kind, uint32_t id) {
    if (!reader->is_shown) return NULL;
    void *key = GSIZE_TO_POINTER(track_key(reader->process, kind, id));
    GArray *spans = g_hash_table_lookup(reader->track_index, key);
    guint most = kind == TRACK_SAMPLES ? MAX_SAMPLE_TRACKS
                 : kind < TRACK_QUEUE  ? MAX_HOST_TRACKS
                                       : MAX_TRACKS;
    if (spans || reader->tracks->len >= most) return spans;
    uint32_t device = kind == TRACK_QUEUE  ? reader->trace->queues[id].device_id
                      : kind == TRACK_IDLE ? id
                                           : 0;
    struct track track = {reader->process,
                          kind,
                          id,
                          device,
                          track_label(reader, kind, id),
                          spans_add_track(&reader->spans)};
    g_array_append_val(reader->tracks, track);
    g_hash_table_insert(reader->track_index, key, track.spans);
    return track.spans;
}

static void add_event(struct reader *reader, GArray *track, const void *what,
                      const struct stamps *times) {
    if (track)
        spans_add(&reader->spans, track, what, times->start_ns, times->end_ns,
                  times->start_ns - MIN(times->queued_ns, times->start_ns));
    else
        reader->events_left_out++;
}

static struct stamps host_times(const struct reader *reader, uint64_t start_ns, uint64_t end_ns) {
    uint64_t placed_ns = axis_ns(reader->axis, start_ns);
    return (struct stamps){
        .queued_ns = placed_ns, .start_ns = placed_ns, .end_ns = axis_ns(reader->axis, end_ns)};
}

static void add_heat(struct reader *reader, enum measure measure, const struct stamps *times) {
    heat_add(reader->heat, reader->process, measure, times->start_ns, times->end_ns);
}

static void take_links(struct reader *reader, const struct event *event, enum track_kind kind,
                       uint32_t id, const struct stamps *times) {
    if (reader->is_shown)
        links_take(
            reader->links, event,
            (struct slice){track_key(reader->process, kind, id), times->start_ns, times->end_ns});
}

static void read_command(struct reader *reader, const struct event *event) {
    struct stamps call = host_times(reader, event->start_ns, event->end_ns);
    add_event(reader, find_track(reader, TRACK_CALLS, event->thread), event->site, &call);
    if (event->site->blocking) add_heat(reader, MEASURE_WAIT, &call);
    if (!event->timed) return;

    struct stamps execution = axis_stamps(reader->axis, event);
    execution.queued_ns = call.start_ns;
    if (event->site->op != OP_MARKER) {
        add_event(reader, find_track(reader, TRACK_QUEUE, event->queue), event->site, &execution);
        add_heat(reader, MEASURE_DEVICE, &execution);
    }
    take_links(reader, event, TRACK_QUEUE, event->queue, &execution);
}

static void read_call(struct reader *reader, const struct event *event) {
    uint32_t op = event->site->op;
    struct stamps times = host_times(reader, event->start_ns, event->end_ns);
    enum track_kind kind = op_is_poll(op) ? TRACK_POLLS : TRACK_CALLS;
    add_event(reader, find_track(reader, kind, event->thread), event->site, &times);
    take_links(reader, event, kind, event->thread, &times);
    if (op_is_wait(op)) add_heat(reader, MEASURE_WAIT, &times);
    if (site_communicates(event->site)) add_heat(reader, MEASURE_MPI, &times);
}

static void read_dependency(struct reader *reader, const struct event *event) {
    const struct site *site = dependency_site(event);
    struct stamps times = host_times(reader, event->start_ns, event->end_ns);
    if (site) add_event(reader, find_track(reader, TRACK_CALLS, event->thread), site, &times);
    take_links(reader, event, TRACK_CALLS, event->thread, &times);
}

static void read_piece(void *data, const struct path_piece *piece) {
    struct reader *reader = data;
    GArray *track = g_hash_table_lookup(reader->track_index,
                                        GSIZE_TO_POINTER(track_key(piece->process, TRACK_PATH, 0)));
    if (track)
        spans_add(&reader->spans, track,
                  INTERN(struct path_part, piece->site, piece->kind, piece->is_launch),
                  (uint64_t)piece->from_ns, (uint64_t)piece->to_ns, 0);
}

static void read_region(struct reader *reader, const struct event *event) {
    const struct region *region = reader->trace->regions[event->record.region_span.region];
    struct stamps times = host_times(reader, event->start_ns, event->end_ns);
    enum track_kind kind = TRACK_REGIONS + MIN(region->depth, MAX_REGION_DEPTH) - 1;
    add_event(reader, find_track(reader, kind, event->thread), region, &times);
}

/* A thread gets its track when it first runs, since pools hold many that never do. */
static void end_run(struct reader *reader, uint32_t thread) {
    struct sample_run *run = &reader->runs[thread];
    if (!run->code) return;
    run->has_run |= !run->code->blocked || reader->trace->threads[thread].thread->is_main;
    struct stamps times = host_times(reader, run->start_ns, run->end_ns);
    if (run->has_run)
        add_event(reader, find_track(reader, TRACK_SAMPLES, thread), run->code, &times);
}

static void read_sample(struct reader *reader, const struct event *event) {
    const struct host_sample_record *sample = &event->record.host_sample;
    const struct stack *stack = reader->is_shown ? axis_host_code(reader->axis, event) : NULL;
    if (!stack) return;
    stack = stack_to_callee(stack);
    const struct frame *line = stack_user_frame(stack), *callee = stack_entry_frame(stack);
    bool blocked = sample->state == HOST_BLOCKED;
    /* A compiled loop is at another of its lines in each sample. */
    if (line && line->function && !line->is_script && !blocked) {
        line = INTERN(struct frame, line->function, line->file, .module = line->module);
        callee = NULL;
    }
    const struct host_code *code =
        INTERN(struct host_code, line, callee ? frame_name(callee) : NULL, blocked);
    struct sample_run *run = &reader->runs[event->thread];
    uint64_t start_ns = host_sample_end_ns(sample) - sample->duration_ns;
    if (code != run->code || start_ns > run->end_ns) {
        end_run(reader, event->thread);
        run->code = code;
        run->start_ns = start_ns;
    }
    run->end_ns = MAX(host_sample_end_ns(sample), run->start_ns);
}

static void read_gap(void *reader, uint32_t device, const struct gap_reason *reason,
                     uint64_t start_ns, uint64_t end_ns) {
    add_event(reader, find_track(reader, TRACK_IDLE, device), reason,
              &(struct stamps){.queued_ns = start_ns, .start_ns = start_ns, .end_ns = end_ns});
}

/* Ends the state before this one; if that had no axis, a span says why. */
static void change_state(struct reader *reader, struct timeline_record next) {
    struct timeline_record last = reader->state;
    reader->state = next;
    const char *reason = timeline_gap_text(last.state);
    if (!reason) return;
    struct stamps times = host_times(reader, last.time_ns, next.time_ns);
    add_event(reader, find_track(reader, TRACK_UNRECORDED, 0), reason, &times);
}

static void add_iterations(struct reader *reader) {
    const struct profile *profile = reader->axis->profile;
    const struct phases *phases = &explanation_of(profile)->phases;
    if (profile->whole || phases->nonce != reader->trace->identity.nonce) return;
    for (uint64_t i = 0; i < phases->start_count; i++) {
        uint64_t first = i * phases->stride + 1,
                 last = MIN(first + phases->stride - 1, phases->iterations);
        struct stamps times =
            host_times(reader, phases->starts_ns[i],
                       i + 1 < phases->start_count ? phases->starts_ns[i + 1]
                                                   : phases->starts_ns[0] + phases->steady_ns);
        add_event(reader, find_track(reader, TRACK_ITERATIONS, 0),
                  first < last ? intern_printf("iterations %s to %s", COUNT(first), COUNT(last))
                               : intern_printf("iteration %s", COUNT(first)),
                  &times);
    }
}

static int by_lateness(const void *left, const void *right) {
    const struct rank_summary *a = left, *b = right;
    return COMPARE(b->caused_ns, a->caused_ns) ?: COMPARE(a->rank, b->rank);
}

/* The ranks that others wait for longest are the ones to look at in a large job. */
static GArray *late_ranks(const struct job *job) {
    GArray *ranks =
        job ? g_array_copy(job->ranks) : g_array_new(FALSE, FALSE, sizeof(struct rank_summary));
    g_array_sort(ranks, by_lateness);
    return g_array_set_size(ranks, MIN(ranks->len, MAX_LATE_RANKS));
}

static bool claim_place(struct reader *reader, int64_t rank) {
    for (guint i = 0; i < reader->late_ranks->len; i++)
        if (g_array_index(reader->late_ranks, struct rank_summary, i).rank == rank) return true;
    if (!reader->places_left) return false;
    reader->places_left--;
    return true;
}

static bool read_process(const struct axis *axis, void *data) {
    struct reader *reader = data;
    reader->axis = axis;
    reader->trace = axis->trace;
    reader->is_shown = claim_place(reader, reader->trace->identity.rank);
    reader->links = links_new(quiver_add_link, reader->quiver);
    find_track(reader, TRACK_PATH, 0);
    reader->runs = g_new0(struct sample_run, axis->trace->thread_count);
    for (const struct event *event; (event = axis_next(axis));) {
        switch (event->record.kind) {
        case RECORD_COMMAND: read_command(reader, event); break;
        case RECORD_CALL: read_call(reader, event); break;
        case RECORD_DEPENDENCY: read_dependency(reader, event); break;
        case RECORD_REGION_SPAN: read_region(reader, event); break;
        case RECORD_HOST_SAMPLE: read_sample(reader, event); break;
        case RECORD_TIMELINE: change_state(reader, event->record.timeline); break;
        default: break;
        }
    }
    for (uint32_t id = 0; id < axis->trace->thread_count; id++) end_run(reader, id);
    g_free(reader->runs);
    links_free(reader->links);
    const struct process *process = axis->process;
    change_state(reader, (struct timeline_record){process->identity.start_ns + process->wall_ns,
                                                  TIMELINE_ON});
    if (reader->is_shown) gaps_each(axis, read_gap, reader);
    if (reader->is_shown) add_iterations(reader);
    reader->process++;
    return true;
}

bool page_add_timeline(struct page *page, GError **error) {
    if (page->report->profile->from_json) return true;
    g_autoptr(GArray) tracks = g_array_new(FALSE, FALSE, sizeof(struct track));
    g_autoptr(GHashTable) track_index = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) late = late_ranks(profile_job(page->report->profile));
    struct reader reader = {.page = page,
                            .quiver = quiver_new(track_index),
                            .late_ranks = late,
                            .places_left = MAX_PROCESSES - late->len,
                            .heat = heat_new(page->report),
                            .tracks = tracks,
                            .track_index = track_index};
    spans_start(&reader.spans, MAX_SPANS);
    bool ok = axis_each(page->report, read_process, &reader, error);
    if (ok) axis_each_piece(page->report, read_piece, &reader);
    if (ok) tracks_write(page, tracks, &reader.spans, reader.events_left_out);
    if (ok) page_add_arrows(page, reader.quiver, tracks);
    quiver_free(reader.quiver);
    heat_finish(reader.heat, page);
    spans_clear(&reader.spans);
    return ok;
}
