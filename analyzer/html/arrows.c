#include "analyzer/html/arrows.h"

#include "analyzer/base/each.h"
#include "analyzer/export/arrows.h"
#include "analyzer/html/tracks.h"
#include "analyzer/json/values.h"

enum { MAX_ARROWS = 20000 };

struct page_arrow {
    uint64_t tracks[2], start_ns, end_ns;
    uint64_t wait_ns; /* of what it points at */
};

struct quiver {
    GHashTable *tracks;
    GArray *arrows;
    uint64_t count;
};

struct quiver *quiver_new(GHashTable *tracks) {
    struct quiver quiver = {tracks, .arrows = g_array_new(false, false, sizeof(struct page_arrow))};
    return g_memdup2(&quiver, sizeof quiver);
}

void quiver_free(struct quiver *quiver) {
    g_array_unref(quiver->arrows);
    g_free(quiver);
}

static int by_wait(const void *a, const void *b) {
    return COMPARE(((const struct page_arrow *)b)->wait_ns,
                   ((const struct page_arrow *)a)->wait_ns);
}

static void keep_most_awaited(GArray *arrows) {
    g_array_sort(arrows, by_wait);
    g_array_set_size(arrows, MIN(arrows->len, MAX_ARROWS));
}

static void add_arrow(struct quiver *quiver, struct page_arrow arrow) {
    if (!g_hash_table_contains(quiver->tracks, GSIZE_TO_POINTER(arrow.tracks[0])) ||
        !g_hash_table_contains(quiver->tracks, GSIZE_TO_POINTER(arrow.tracks[1])))
        return;
    quiver->count++;
    g_array_append_val(quiver->arrows, arrow);
    if (quiver->arrows->len == 2 * MAX_ARROWS) keep_most_awaited(quiver->arrows);
}

/* A command counts as waiting if it starts right after the other, and for as long as that ran. */
void quiver_add_link(void *quiver, const struct link *link) {
    uint64_t from_ns = link->from.end_ns,
             to_ns = MAX(link->to_waits ? link->to.end_ns : link->to.start_ns, from_ns);
    uint64_t since_ns =
        link->to_waits ? link->to.start_ns : link->from.start_ns + (to_ns - from_ns);
    add_arrow(quiver, (struct page_arrow){{link->from.track, link->to.track},
                                          from_ns,
                                          to_ns,
                                          from_ns - MIN(since_ns, from_ns)});
}

static void add_message(void *quiver, const struct arrow *arrow) {
    add_arrow(quiver,
              (struct page_arrow){{track_key(arrow->processes[0], TRACK_CALLS, arrow->threads[0]),
                                   track_key(arrow->processes[1], TRACK_CALLS, arrow->threads[1])},
                                  arrow->start_ns,
                                  arrow->end_ns,
                                  arrow->wait_ns});
}

void page_add_arrows(struct page *page, struct quiver *quiver, const GArray *tracks) {
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < tracks->len; i++) {
        const struct track *track = &g_array_index(tracks, struct track, i);
        g_hash_table_insert(places,
                            GSIZE_TO_POINTER(track_key(track->process, track->kind, track->id)),
                            GUINT_TO_POINTER(i));
    }
    arrows_each(page->report->profile, add_message, quiver);
    keep_most_awaited(quiver->arrows);
    json_t *timeline = json_object_get(page->data, "timeline"),
           *list = add_list(timeline, "arrows");
    FOR_EACH_IN (const struct page_arrow, arrow, quiver->arrows)
        json_array_append_new(
            list,
            json_pack(
                "[iiIII]",
                GPOINTER_TO_INT(g_hash_table_lookup(places, GSIZE_TO_POINTER(arrow->tracks[0]))),
                GPOINTER_TO_INT(g_hash_table_lookup(places, GSIZE_TO_POINTER(arrow->tracks[1]))),
                (json_int_t)arrow->start_ns, (json_int_t)arrow->end_ns,
                (json_int_t)arrow->wait_ns));
    set_number(timeline, "arrows_left_out", quiver->count - quiver->arrows->len);
}
