#include "analyzer/html/messages.h"

#include "analyzer/base/each.h"
#include "analyzer/export/arrows.h"
#include "analyzer/html/tracks.h"
#include "analyzer/json/values.h"
#include "analyzer/ranks/ranks.h"

enum { MAX_ARROWS = 20000 };

void page_add_matrix(struct page *page) {
    const struct job *job = profile_job(page->report->profile);
    if (!job || !job->flows->len || !job->ranks_per_end) return;
    json_t *matrix = add_object(page->data, "matrix"), *flows = add_list(matrix, "flows");
    set_number(matrix, "size", job->size);
    set_number(matrix, "per_row", job->ranks_per_end);
    FOR_EACH_IN (const struct flow, flow, job->flows)
        json_array_append_new(flows,
                              json_pack("[IIII]", (json_int_t)flow->from, (json_int_t)flow->to,
                                        (json_int_t)flow->count, (json_int_t)flow->bytes));
}

struct quiver {
    GHashTable *places; /* by process and thread: that of its calls' track, plus 1 */
    GArray *arrows;
    uint64_t count;
};

static void *track_key(guint process, uint32_t thread) {
    return GSIZE_TO_POINTER((gsize)process * TRACE_MAX_ID + thread);
}

static int place_of(const struct quiver *quiver, const struct arrow *arrow, int end) {
    void *key = track_key(arrow->processes[end], arrow->threads[end]);
    return GPOINTER_TO_INT(g_hash_table_lookup(quiver->places, key)) - 1;
}

static int by_wait(const void *a, const void *b) {
    return COMPARE(((const struct arrow *)b)->wait_ns, ((const struct arrow *)a)->wait_ns);
}

static void keep_most_awaited(GArray *arrows) {
    g_array_sort(arrows, by_wait);
    g_array_set_size(arrows, MIN(arrows->len, MAX_ARROWS));
}

static void take_arrow(void *data, const struct arrow *arrow) {
    struct quiver *quiver = data;
    if (place_of(quiver, arrow, 0) < 0 || place_of(quiver, arrow, 1) < 0) return;
    quiver->count++;
    g_array_append_vals(quiver->arrows, arrow, 1);
    if (quiver->arrows->len == 2 * MAX_ARROWS) keep_most_awaited(quiver->arrows);
}

void page_add_arrows(struct page *page, const GArray *tracks) {
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) arrows = g_array_new(false, false, sizeof(struct arrow));
    for (guint i = 0; i < tracks->len; i++) {
        const struct track *track = &g_array_index(tracks, struct track, i);
        if (track->kind == TRACK_CALLS)
            g_hash_table_insert(places, track_key(track->process, track->id),
                                GINT_TO_POINTER(i + 1));
    }
    struct quiver quiver = {places, .arrows = arrows};
    arrows_each(page->report->profile, take_arrow, &quiver);
    keep_most_awaited(arrows);
    json_t *timeline = json_object_get(page->data, "timeline"),
           *list = add_list(timeline, "arrows");
    FOR_EACH_IN (const struct arrow, arrow, arrows)
        json_array_append_new(list,
                              json_pack("[iiIII]", place_of(&quiver, arrow, 0),
                                        place_of(&quiver, arrow, 1), (json_int_t)arrow->start_ns,
                                        (json_int_t)arrow->end_ns, (json_int_t)arrow->wait_ns));
    set_number(timeline, "arrows_left_out", quiver.count - arrows->len);
}
