#include "analyzer/regions/intervals.h"

#include "analyzer/base/each.h"
#include "analyzer/profile/group.h"
#include "analyzer/regions/rows.h"

/* A moment at which a span begins or ends, with the work enqueued on its thread before it. */
struct edge {
    uint32_t thread;
    uint64_t time_ns;
    uint64_t commands, device_ns, untimed;
};

static int compare_edges(const void *left, const void *right) {
    const struct edge *a = left, *b = right;
    return COMPARE(a->thread, b->thread) ?: COMPARE(a->time_ns, b->time_ns);
}

/* The first edge that is not before this moment. The last edge is after all others. */
static struct edge *edge_from(GArray *edges, uint32_t thread, uint64_t time_ns) {
    struct edge key = {.thread = thread, .time_ns = time_ns};
    guint low = 0, high = edges->len - 1;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (compare_edges(&g_array_index(edges, struct edge, middle), &key) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return &g_array_index(edges, struct edge, low);
}

static struct region_row *interval_row(GHashTable *regions, const struct trace *trace,
                                       uint32_t id) {
    struct region_row *row = g_hash_table_lookup(regions, trace->regions[id]);
    return row && row->interval ? row : NULL;
}

struct scan {
    const struct trace *trace;
    GHashTable *regions;
    GArray *spans; /* struct region_span_record, of intervals */
    bool complete; /* none of the trace's work is in totals, which have no time of day */
};

static bool is_work(const struct event *event) {
    return event->selected && event->site && op_row_set(event->site->op) & ROWS_WORK;
}

static void survey(void *data, const struct event *event) {
    struct scan *scan = data;
    struct region_span_record span = event->record.region_span;
    span.thread = event->thread;
    if (event->record.kind == RECORD_REGION_SPAN && event->selected &&
        interval_row(scan->regions, scan->trace, span.region))
        g_array_append_val(scan->spans, span);
    if (event->record.kind == RECORD_SITE_TOTAL && is_work(event)) scan->complete = false;
}

static GArray *edges_of(const GArray *spans) {
    GArray *edges = g_array_new(false, false, sizeof(struct edge));
    FOR_EACH_IN (const struct region_span_record, span, spans) {
        struct edge pair[] = {{.thread = span->thread, .time_ns = span->begin_ns},
                              {.thread = span->thread, span->begin_ns + span->duration_ns}};
        g_array_append_vals(edges, pair, 2);
    }
    g_array_append_val(edges, ((struct edge){.thread = UINT32_MAX}));
    g_array_sort(edges, compare_edges);
    return edges;
}

static void add_commands(GArray *edges, struct timeline *timeline) {
    for (const struct event *event; (event = timeline_next(timeline));) {
        if (!is_work(event) || event->record.command.state == COMMAND_REFUSED) continue;
        struct edge *edge = edge_from(edges, event->thread, event->start_ns);
        edge->commands++;
        edge->untimed += event->record.command.state == COMMAND_UNTIMED;
        if (event->timed) edge->device_ns += event_device_ns(event);
    }
    for (guint i = 1; i < edges->len; i++) {
        struct edge *edge = &g_array_index(edges, struct edge, i);
        edge->commands += edge[-1].commands;
        edge->device_ns += edge[-1].device_ns;
        edge->untimed += edge[-1].untimed;
    }
}

static gboolean is_interval(void *region, void *row, void *data) {
    (void)region, (void)data;
    return ((struct region_row *)row)->interval;
}

void regions_join_intervals(GHashTable *regions, const struct trace *trace) {
    if (trace->queue_count <= 1 || !g_hash_table_find(regions, is_interval, NULL)) return;
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(struct region_span_record));
    struct scan scan = {trace, regions, spans, true};
    struct timeline *timeline = timeline_open(trace, BY_ENQUEUE, survey, &scan);
    g_autoptr(GArray) edges = edges_of(spans);
    add_commands(edges, timeline);
    timeline_close(timeline);
    uint64_t *span_counts = g_new0(uint64_t, trace->region_count);
    FOR_EACH_IN (const struct region_span_record, span, spans) {
        const struct edge *from = edge_from(edges, span->thread, span->begin_ns);
        const struct edge *to = edge_from(edges, span->thread, span->begin_ns + span->duration_ns);
        struct region_row *row = interval_row(regions, trace, span->region);
        span_counts[span->region]++;
        if (to < from) continue;
        row->commands += to->commands - from->commands;
        row->device_ns += to->device_ns - from->device_ns;
        row->device_incomplete |= to->untimed != from->untimed;
    }
    for (uint32_t id = 1; id < trace->region_count; id++) {
        struct region_row *row = interval_row(regions, trace, id);
        if (row)
            row->device_incomplete |=
                !scan.complete || span_counts[id] < row->count - row->recursions;
    }
    g_free(span_counts);
}
