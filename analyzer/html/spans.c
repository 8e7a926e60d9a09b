#include "analyzer/html/spans.h"

#include "analyzer/model/model.h"

enum { LAST_GRAIN_BITS = 63 };

void spans_start(struct spans *spans, size_t limit) {
    *spans = (struct spans){g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref), limit,
                            .count = 0};
}

void spans_clear(struct spans *spans) {
    g_ptr_array_unref(spans->tracks);
}

GArray *spans_add_track(struct spans *spans) {
    GArray *track = g_array_new(FALSE, FALSE, sizeof(struct span));
    g_ptr_array_add(spans->tracks, track);
    return track;
}

static bool is_fine(const struct span *span, unsigned grain_bits) {
    return span->longest_ns >> grain_bits == 0 || grain_bits == LAST_GRAIN_BITS;
}

static bool can_join(const struct span *a, const struct span *b, unsigned grain_bits) {
    return (a->start_ns ^ b->start_ns) >> grain_bits == 0 && is_fine(a, grain_bits) &&
           is_fine(b, grain_bits);
}

static void join(struct span *into, const struct span *from) {
    into->start_ns = MIN(into->start_ns, from->start_ns);
    into->end_ns = MAX(into->end_ns, from->end_ns);
    into->count += from->count;
    into->total_ns += from->total_ns;
    into->mixed |= from->mixed || into->longest != from->longest;
    into->lead_ns = 0;
    if (from->longest_ns <= into->longest_ns) return;
    into->longest_ns = from->longest_ns;
    into->longest = from->longest;
}

/* Joins what it can of a sorted track. */
static guint coarsen(GArray *track, unsigned grain_bits) {
    struct span *all = (struct span *)(void *)track->data, *open = NULL;
    guint kept = 0;
    for (guint i = 0; i < track->len; i++) {
        if (open && can_join(open, &all[i], grain_bits)) {
            join(open, &all[i]);
            continue;
        }
        all[kept] = all[i];
        if (is_fine(&all[i], grain_bits)) open = &all[kept];
        kept++;
    }
    g_array_set_size(track, kept);
    return kept;
}

static size_t coarsen_all(struct spans *spans) {
    size_t count = 0;
    for (guint i = 0; i < spans->tracks->len; i++)
        count += coarsen(spans->tracks->pdata[i], spans->grain_bits);
    return count;
}

/* An event comes before those that it encloses. */
static int by_start(const void *left, const void *right) {
    const struct span *a = left, *b = right;
    return COMPARE(a->start_ns, b->start_ns) ?: COMPARE(b->end_ns, a->end_ns);
}

void spans_finish(struct spans *spans) {
    for (guint i = 0; i < spans->tracks->len; i++) g_array_sort(spans->tracks->pdata[i], by_start);
    if (spans->count <= spans->limit && !spans->summarised) return;
    spans->summarised = true;
    while ((spans->count = coarsen_all(spans)) > spans->limit &&
           spans->grain_bits < LAST_GRAIN_BITS)
        spans->grain_bits++;

    /* An array keeps its room when it shrinks, which would add up over many tracks. */
    for (guint i = 0; i < spans->tracks->len; i++) {
        gsize count = 0;
        g_autofree struct span *kept = g_array_steal(spans->tracks->pdata[i], &count);
        g_array_append_vals(spans->tracks->pdata[i], kept, count);
    }
}

void spans_add(struct spans *spans, GArray *track, const void *what, uint64_t start_ns,
               uint64_t end_ns, uint64_t lead_ns) {
    uint64_t duration_ns = end_ns - MIN(start_ns, end_ns);
    struct span span = {.start_ns = start_ns,
                        .end_ns = start_ns + duration_ns,
                        .count = 1,
                        .total_ns = duration_ns,
                        .longest_ns = duration_ns,
                        .longest = what,
                        .lead_ns = lead_ns};
    struct span *last = track->len ? &g_array_index(track, struct span, track->len - 1) : NULL;
    if (spans->summarised && last && can_join(last, &span, spans->grain_bits)) {
        join(last, &span);
        return;
    }
    g_array_append_val(track, span);
    if (++spans->count >= 2 * spans->limit) spans_finish(spans);
}
