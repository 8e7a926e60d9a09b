#include "analyzer/html/tracks.h"

#include "analyzer/base/each.h"
#include "analyzer/html/idle.h"
#include "analyzer/json/values.h"
#include "analyzer/model/names.h"
#include "analyzer/path/critical.h"
#include "analyzer/profile/labels.h"
#include "analyzer/profile/places.h"

#include <inttypes.h>

/* KINDS in page/data.js has the same order. */
enum site_kind {
    SITE_KERNEL,
    SITE_TRANSFER,
    SITE_CALL,
    SITE_WAIT,
    SITE_BUILD,
    SITE_MPI,
    SITE_REGION,
    SITE_UNRECORDED,
    SITE_GAP, /* and one more for each further enum gap_kind */
    SITE_RUNNING = SITE_GAP + GAP_UNKNOWN + 1,
    SITE_BLOCKED,
};

struct site_list {
    struct page *page;
    json_t *list;
    GHashTable *places; /* what a span is of -> its place in the list, plus 1 */
};

static enum site_kind kind_of(const struct site *site, bool on_device) {
    if (on_device) return site->kernel ? SITE_KERNEL : SITE_TRANSFER;
    if (op_is_wait(site->op) || site->blocking) return SITE_WAIT;
    if (op_is_mpi(site->op)) return SITE_MPI;
    return site->op == OP_BUILD ? SITE_BUILD : SITE_CALL;
}

static json_int_t line_of(struct page *page, const struct site *site) {
    return page_line(page, place_of_line(page->report->profile, site->stack, NULL).frame);
}

static json_t *site_json(struct page *page, const struct site *site, bool on_device) {
    const char *label = site_title(page->report->profile, site);
    const char *detail = site->buffer ? buffer_text(site->buffer) : size_text(site);
    return json_pack("[iIIIII]", kind_of(site, on_device),
                     page_name(page, on_device ? label : site->function),
                     page_name(page, site->kernel && !on_device ? label : detail),
                     page_name(page, caller_text(page->report->profile, site->stack)),
                     page_kernel(page, site), line_of(page, site));
}

static json_t *plain_json(struct page *page, enum site_kind kind, const char *name) {
    return json_pack("[iIiiii]", kind, page_name(page, name), 0, 0, -1, -1);
}

static json_t *gap_json(struct page *page, const struct gap_reason *reason) {
    static const char *const names[] = {
        [GAP_IDLE] = "idle", [GAP_STALL] = "driver stall", [GAP_UNKNOWN] = "not known"};
    return json_pack("[iIIIiI]", SITE_GAP + reason->kind, page_name(page, names[reason->kind]),
                     page_name(page, gap_reason_text(page->report->profile, reason)),
                     page_name(page, caller_text(page->report->profile, reason->site->stack)), -1,
                     line_of(page, reason->site));
}

static json_t *code_json(struct page *page, const struct host_code *code) {
    const char *detail = intern_printf("%s%s%s, by samples", code->blocked ? "blocked" : "running",
                                       code->callee ? " in " : "", code->callee ?: "");
    return json_pack("[iIIIiI]", code->blocked ? SITE_BLOCKED : SITE_RUNNING,
                     page_name(page, frame_name(code->line)), page_name(page, detail),
                     page_name(page, frame_position(code->line)), -1, page_line(page, code->line));
}

static json_t *part_json(struct page *page, const struct path_part *part) {
    const struct profile *profile = page->report->profile;
    if (part->kind != PATH_HOST && !part->is_launch)
        return site_json(page, part->site, part->kind <= PATH_TRANSFER);
    const char *detail = part->is_launch ? site_title(profile, part->site)
                                         : intern_printf("before %s", part->site->function);
    return json_pack(
        "[iIIIiI]", part->is_launch ? SITE_CALL : SITE_RUNNING,
        page_name(page, part->is_launch ? "launching" : "host code"), page_name(page, detail),
        page_name(page, caller_text(profile, part->site->stack)), -1, line_of(page, part->site));
}

static json_t *what_json(struct page *page, enum track_kind kind, const void *what) {
    if (kind == TRACK_PATH) return part_json(page, what);
    if (kind == TRACK_SAMPLES) return code_json(page, what);
    if (kind == TRACK_UNRECORDED) return plain_json(page, SITE_UNRECORDED, what);
    if (kind == TRACK_ITERATIONS) return plain_json(page, SITE_REGION, what);
    if (kind == TRACK_IDLE) return gap_json(page, what);
    if (kind < TRACK_CALLS)
        return plain_json(page, SITE_REGION, ((const struct region *)what)->name);
    return site_json(page, what, kind == TRACK_QUEUE);
}

static guint site_place(struct site_list *sites, enum track_kind kind, const void *what) {
    /* A command's site is two things: the call on the host, and the work on the device. */
    const void *key =
        intern((const void *[]){what, kind == TRACK_QUEUE ? what : NULL}, 2 * sizeof(void *));
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(sites->places, key));
    if (place) return place - 1;
    json_array_append_new(sites->list, what_json(sites->page, kind, what));
    g_hash_table_insert(sites->places, (void *)key, GUINT_TO_POINTER(json_array_size(sites->list)));
    return json_array_size(sites->list) - 1;
}

/* As one string, since a JSON value for each number would take more memory than all the rest. */
static void add_spans(struct site_list *sites, json_t *object, const struct track *track) {
    g_autoptr(GString) text = g_string_new("");
    uint64_t previous_ns = 0;
    for (guint i = 0; i < track->spans->len; i++) {
        const struct span *span = &g_array_index(track->spans, struct span, i);
        g_string_append_printf(text, "%s%" PRIu64 ",%" PRIu64 ",%u,%" PRIu64, i ? " " : "",
                               span->start_ns - previous_ns, span->end_ns - span->start_ns,
                               site_place(sites, track->kind, span->longest),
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
               ?: COMPARE(MAX(a->kind, TRACK_SAMPLES), MAX(b->kind, TRACK_SAMPLES))
               ?: COMPARE(a->id, b->id)
                        ?: COMPARE(a->kind, b->kind);
}

void tracks_write(struct page *page, GArray *tracks, struct spans *spans,
                  uint64_t events_left_out) {
    const GPtrArray *processes = page->report->profile->processes;
    json_t *timeline = add_object(page->data, "timeline");
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    struct site_list sites = {page, add_list(timeline, "sites"), places};
    json_t *list = add_list(timeline, "tracks");
    spans_finish(spans);
    guint kept = 0;
    FOR_EACH_IN (const struct track, track, tracks)
        if (track->spans->len) g_array_index(tracks, struct track, kept++) = *track;
    g_array_sort(g_array_set_size(tracks, kept), by_place);
    FOR_EACH_IN (const struct track, track, tracks) {
        const struct process *process = processes->pdata[track->process];
        json_t *object = add_row(list);
        set_text(object, "process", processes->len > 1 ? process_text(&process->identity) : "");
        set_number(object, "label", page_name(page, track->label));
        set_number(object, "place", track->process);
        set_text(object, "kind",
                 track->kind == TRACK_QUEUE  ? "queue"
                 : track->kind == TRACK_IDLE ? "idle"
                 : track->kind == TRACK_PATH ? "path"
                                             : "host");
        set_number(object, "device", track->device);
        add_spans(&sites, object, track);
    }
    set_number(timeline, "grain_ns",
               spans->summarised ? UINT64_C(1) << MIN(spans->grain_bits, 62) : 0);
    set_number(timeline, "processes", processes->len);
    set_number(timeline, "left_out", events_left_out);
}
