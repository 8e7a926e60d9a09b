/* The page's timeline and heat map, from one reading of each trace. */
#include "analyzer/export/timeline.h"
#include "analyzer/html/heat.h"
#include "analyzer/html/spans.h"

#include <inttypes.h>

enum { MAX_SPANS = 150000, MAX_PROCESSES = 32, MAX_TRACKS = 400, MAX_REGION_DEPTH = 8 };

/* In the order in which the page shows those of one thread. Regions have one for each depth. */
enum track_kind {
    TRACK_REGIONS,
    TRACK_CALLS = TRACK_REGIONS + MAX_REGION_DEPTH,
    TRACK_POLLS,
    TRACK_QUEUE,
    TRACK_GAPS,
    TRACK_KINDS
};

struct track {
    guint process;
    enum track_kind kind;
    uint32_t id;
    const char *label;
    GArray *spans;
};

struct reader {
    struct page *page;
    struct spans spans;
    struct heat *heat;
    GArray *tracks; /* struct track */
    uint64_t events_left_out;
    GHashTable *site_ids; /* what a span is of -> its place in "sites" */

    /* Of the current process. */
    guint process;
    struct timeline *timeline;
    const struct trace *trace;
    GHashTable *track_index; /* kind and id -> spans */
    struct timeline_record state;
};

/* ---- Reading ---- */

static const char *track_label(const struct trace *trace, enum track_kind kind, uint32_t id) {
    if (kind == TRACK_GAPS) return "no timeline";
    if (kind == TRACK_QUEUE)
        return intern_printf("queue %u: %s", id, trace->queues[id].device->name);
    if (kind > TRACK_REGIONS && kind < TRACK_CALLS) return "";
    return intern_printf("%s: %s",
                         kind == TRACK_CALLS   ? "calls"
                         : kind == TRACK_POLLS ? "polling"
                                               : "regions",
                         trace->threads[id].thread->name);
}

/* `id` is the queue's or the thread's. NULL when the page has no room for it. */
static GArray *find_track(struct reader *reader, enum track_kind kind, uint32_t id) {
    if (reader->process >= MAX_PROCESSES) return NULL;
    void *key = GUINT_TO_POINTER(id * TRACK_KINDS + kind);
    GArray *spans = g_hash_table_lookup(reader->track_index, key);
    if (spans || reader->tracks->len == MAX_TRACKS) return spans;
    struct track track = {reader->process, kind, id, track_label(reader->trace, kind, id),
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
    uint64_t placed_ns = timeline_host_ns(reader->timeline, start_ns);
    return (struct stamps){.queued_ns = placed_ns,
                           .start_ns = placed_ns,
                           .end_ns = timeline_host_ns(reader->timeline, end_ns)};
}

static void add_heat(struct reader *reader, enum measure measure, const struct stamps *times) {
    heat_add(reader->heat, reader->process, measure, times->start_ns, times->end_ns);
}

static void read_command(struct reader *reader, const struct event *event) {
    const struct command_record *command = &event->record.command;
    struct stamps call = host_times(reader, command->enter_ns, command->return_ns);
    add_event(reader, find_track(reader, TRACK_CALLS, command->thread), event->site, &call);
    if (event->site->blocking) add_heat(reader, MEASURE_WAIT, &call);
    if (!event->timed || event->site->op == OP_MARKER) return;

    struct stamps run = timeline_stamps(reader->timeline, event);
    run.queued_ns = call.start_ns;
    add_event(reader, find_track(reader, TRACK_QUEUE, command->queue), event->site, &run);
    add_heat(reader, MEASURE_DEVICE, &run);
}

static void read_call(struct reader *reader, const struct event *event) {
    const struct call_record *call = &event->record.call;
    uint32_t op = event->site->op;
    struct stamps times = host_times(reader, call->enter_ns, call->enter_ns + call->duration_ns);
    add_event(reader, find_track(reader, op == OP_POLL ? TRACK_POLLS : TRACK_CALLS, call->thread),
              event->site, &times);
    if (op == OP_WAIT || op == OP_POLL) add_heat(reader, MEASURE_WAIT, &times);
    if (op == OP_MPI || op == OP_MPI_BARRIER) add_heat(reader, MEASURE_MPI, &times);
}

static void read_region(struct reader *reader, const struct region_span_record *span) {
    const struct region *region = reader->trace->regions[span->region];
    if (!region) return;
    struct stamps times = host_times(reader, span->begin_ns, span->begin_ns + span->duration_ns);
    enum track_kind kind = TRACK_REGIONS + MIN(region->depth, MAX_REGION_DEPTH) - 1;
    add_event(reader, find_track(reader, kind, span->thread), region, &times);
}

/* Ends the state before this one; if that had no timeline, a span says why. */
static void change_state(struct reader *reader, struct timeline_record next) {
    static const char *const reasons[] = {
        [TIMELINE_OVER_BUDGET] = "past CLPROF_MAX_SIZE",
        [TIMELINE_STALLED] = "writing stalled",
        [TIMELINE_PAUSED] = "recording paused",
    };
    struct timeline_record last = reader->state;
    reader->state = next;
    if (last.state == TIMELINE_ON || last.state >= G_N_ELEMENTS(reasons)) return;
    struct stamps times = host_times(reader, last.time_ns, next.time_ns);
    add_event(reader, find_track(reader, TRACK_GAPS, 0), reasons[last.state], &times);
}

static bool read_process(struct timeline *timeline, void *data, GError **error G_GNUC_UNUSED) {
    struct reader *reader = data;
    reader->timeline = timeline;
    reader->trace = timeline_trace(timeline);
    g_hash_table_remove_all(reader->track_index);
    for (const struct event *event; (event = timeline_next(timeline));) {
        switch (event->record.kind) {
        case RECORD_COMMAND: read_command(reader, event); break;
        case RECORD_CALL: read_call(reader, event); break;
        case RECORD_REGION_SPAN: read_region(reader, &event->record.region_span); break;
        case RECORD_TIMELINE: change_state(reader, event->record.timeline); break;
        default: break;
        }
    }
    const struct process *process =
        reader->page->report->profile->processes->pdata[reader->process];
    change_state(reader, (struct timeline_record){process->identity.start_ns + process->wall_ns,
                                                  TIMELINE_ON});
    reader->process++;
    return true;
}

/* ---- Writing ---- */

static const char *site_kind(const struct site *site, bool on_device) {
    if (on_device) return site->kernel ? "kernel" : "transfer";
    if (site->op == OP_WAIT || site->op == OP_POLL || site->blocking) return "wait";
    if (site->op == OP_MPI || site->op == OP_MPI_BARRIER) return "mpi";
    return site->op == OP_BUILD ? "build" : "call";
}

static json_t *site_json(struct page *page, const struct site *site, bool on_device) {
    const char *label = site_label(page->report->profile, site);
    const char *detail = site->buffer ? buffer_text(site->buffer) : size_text(site);
    return json_pack("[IIIII]", page_name(page, site_kind(site, on_device)),
                     page_name(page, on_device ? label : site->function),
                     page_name(page, site->kernel && !on_device ? label : detail),
                     page_name(page, stack_text(site->stack)), page_kernel(page, site));
}

static json_t *plain_json(struct page *page, const char *kind, const char *name) {
    return json_pack("[IIiii]", page_name(page, kind), page_name(page, name), 0, 0, -1);
}

static guint site_place(struct reader *reader, json_t *sites, enum track_kind kind,
                        const void *what) {
    /* A command's site is two things: the call on the host, and the work on the device. */
    const void *key =
        intern((const void *[]){what, kind == TRACK_QUEUE ? what : NULL}, 2 * sizeof(void *));
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(reader->site_ids, key));
    if (place) return place - 1;
    struct page *page = reader->page;
    json_array_append_new(sites,
                          kind == TRACK_GAPS ? plain_json(page, "gap", what)
                          : kind < TRACK_CALLS
                              ? plain_json(page, "region", ((const struct region *)what)->name)
                              : site_json(page, what, kind == TRACK_QUEUE));
    g_hash_table_insert(reader->site_ids, (void *)key, GUINT_TO_POINTER(json_array_size(sites)));
    return json_array_size(sites) - 1;
}

/* As one string, since a JSON value for each number would take more memory than all the rest. */
static void add_spans(struct reader *reader, json_t *object, json_t *sites,
                      const struct track *track) {
    g_autoptr(GString) text = g_string_new("");
    uint64_t previous_ns = 0;
    for (guint i = 0; i < track->spans->len; i++) {
        const struct span *span = &g_array_index(track->spans, struct span, i);
        g_string_append_printf(text, "%s%" PRIu64 ",%" PRIu64 ",%u,%" PRIu64, i ? " " : "",
                               span->start_ns - previous_ns, span->end_ns - span->start_ns,
                               site_place(reader, sites, track->kind, span->longest),
                               span->count > 1 ? span->total_ns : span->lead_ns);
        if (span->count > 1)
            g_string_append_printf(text, ",%" PRIu64 ",%d", span->count, span->mixed);
        previous_ns = span->start_ns;
    }
    set_text(object, "spans", text->str);
}

static int by_place(const void *left, const void *right) {
    const struct track *a = left, *b = right;
    return COMPARE(a->process, b->process)
               ?: COMPARE(MAX(a->kind, TRACK_POLLS), MAX(b->kind, TRACK_POLLS))
               ?: COMPARE(a->id, b->id)
                        ?: COMPARE(a->kind, b->kind);
}

static void add_tracks(struct reader *reader) {
    struct page *page = reader->page;
    const GPtrArray *processes = page->report->profile->processes;
    json_t *timeline = add_object(page->data, "timeline");
    json_t *sites = add_list(timeline, "sites"), *tracks = add_list(timeline, "tracks");
    spans_finish(&reader->spans);
    g_array_sort(reader->tracks, by_place);
    for (guint i = 0; i < reader->tracks->len; i++) {
        const struct track *track = &g_array_index(reader->tracks, struct track, i);
        const struct process *process = processes->pdata[track->process];
        json_t *object = add_row(tracks);
        set_text(object, "process", processes->len > 1 ? process_text(&process->identity) : "");
        set_number(object, "label", page_name(page, track->label));
        json_object_set_new(object, "on_device", json_boolean(track->kind == TRACK_QUEUE));
        add_spans(reader, object, sites, track);
    }
    set_number(timeline, "grain_ns",
               reader->spans.summarised ? UINT64_C(1) << MIN(reader->spans.grain_bits, 62) : 0);
    set_number(timeline, "left_out", reader->events_left_out);
}

bool page_add_timeline(struct page *page, GError **error) {
    if (page->report->profile->from_json) return true;
    g_autoptr(GArray) tracks = g_array_new(FALSE, FALSE, sizeof(struct track));
    g_autoptr(GHashTable) track_index = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) site_ids = g_hash_table_new(NULL, NULL);
    struct reader reader = {.page = page,
                            .heat = heat_new(page->report),
                            .tracks = tracks,
                            .track_index = track_index,
                            .site_ids = site_ids};
    spans_start(&reader.spans, MAX_SPANS);
    bool ok = timeline_each(page->report, read_process, &reader, error);
    if (ok) add_tracks(&reader);
    heat_finish(reader.heat, page);
    spans_clear(&reader.spans);
    return ok;
}
