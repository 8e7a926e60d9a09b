/* Pass 2: places one rank's arrivals on the clocks of the barriers' anchors.
 *
 * Nobody leaves a barrier before everybody has entered it, which bounds the offset between two
 * clocks from both sides. Within those bounds, ranks leave at about the same moment. */
#include "analyzer/ranks/passes.h"
#include "analyzer/ranks/visits.h"

/* An offset holds this long at most. Clocks that drift by 50 ppm part by 50 us meanwhile. */
#define STRETCH_NS UINT64_C(1000000000)

/* Each process converts its cycle counts by itself, so one clock reads a little differently. */
enum { SLACK_NS = 100000 };

struct bounds {
    int64_t low_ns, high_ns;
};

static const struct bounds unbounded = {INT64_MIN, INT64_MAX};

static struct bounds narrowed(struct bounds bounds, const struct visit *visit) {
    int64_t low_ns = (int64_t)(visit->meeting->enter_ns - visit->exit_ns);
    int64_t high_ns = (int64_t)(visit->meeting->exit_ns - visit->enter_ns);
    return (struct bounds){MAX(bounds.low_ns, low_ns), MIN(bounds.high_ns, high_ns)};
}

static int by_value(const void *a, const void *b) {
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* The offset over as many of the first visits as one offset can explain. Returns how many. */
static unsigned fit_stretch(const struct visit *visits, unsigned count, int64_t *offset_ns) {
    struct bounds bounds = narrowed(unbounded, &visits[0]);
    unsigned length = 1;
    for (; length < count && visits[length].exit_ns - visits[0].exit_ns < STRETCH_NS; length++) {
        struct bounds next = narrowed(bounds, &visits[length]);
        if (next.low_ns > next.high_ns) break;
        bounds = next;
    }
    g_autofree int64_t *exits = g_new(int64_t, length);
    for (unsigned i = 0; i < length; i++)
        exits[i] = (int64_t)(visits[i].meeting->exit_ns - visits[i].exit_ns);
    qsort(exits, length, sizeof *exits, by_value);
    *offset_ns = CLAMP(exits[length / 2], bounds.low_ns, bounds.high_ns);
    return length;
}

/* On one host the offset is known without a fit, unless the barriers contradict it. */
static bool fit_host(const struct visit *visits, unsigned count, const struct participant *own,
                     const struct participant *anchor, int64_t *offset_ns) {
    if (!anchor || own->host != anchor->host) return false;
    *offset_ns = calendar_offset_ns(own->epoch_ns, anchor->epoch_ns, true);
    struct bounds bounds = unbounded;
    for (unsigned i = 0; i < count; i++) bounds = narrowed(bounds, &visits[i]);
    return (__int128)bounds.low_ns - SLACK_NS <= *offset_ns &&
           *offset_ns <= (__int128)bounds.high_ns + SLACK_NS;
}

static void add_arrival(struct findings *found, const struct visit *visit, int64_t rank,
                        int64_t offset_ns) {
    uint64_t after_ns = visit->enter_ns + (uint64_t)offset_ns - visit->meeting->enter_ns;
    findings_add_meeting(found, visit->communicator,
                         (struct meeting){.sequence = visit->meeting->sequence,
                                          .last_after_ns = (int64_t)after_ns,
                                          .last_rank = rank,
                                          .last_site = visit->site});
}

/* The visits have one anchor. */
static void place(const struct visit *visits, unsigned count, int64_t rank,
                  const struct findings *known, struct findings *found) {
    struct clock_link link = {.rank = rank, .anchor = visits[0].meeting->anchor};
    int64_t offset_ns = 0;
    bool constant =
        link.anchor == rank || fit_host(visits, count, findings_participant(known, rank),
                                        findings_participant(known, link.anchor), &offset_ns);
    for (unsigned first = 0, length; first < count; first += length) {
        length = constant ? count : fit_stretch(&visits[first], count - first, &offset_ns);
        for (unsigned i = first; i < first + length; i++)
            add_arrival(found, &visits[i], rank, offset_ns);
        for (unsigned end = first ? 1 : 0; end < 2; end++) {
            link.at_ns[end] = visits[first + length / 2].exit_ns;
            link.offset_ns[end] = offset_ns;
        }
    }
    if (link.anchor != rank) g_array_append_val(found->links, link);
}

static int by_anchor(const void *a, const void *b) {
    return COMPARE(((const struct visit *)a)->meeting->anchor,
                   ((const struct visit *)b)->meeting->anchor);
}

void arrivals_read(const struct trace *trace, const struct findings *known,
                   struct findings *found) {
    g_autoptr(GArray) array = visits_read(trace, known, NULL);
    g_array_sort(array, by_anchor); /* stable, so each anchor's visits stay in order of time */
    const struct visit *visits = (const struct visit *)array->data;
    for (unsigned first = 0, end = 0; first < array->len; first = end) {
        while (end < array->len && by_anchor(&visits[first], &visits[end]) == 0) end++;
        place(&visits[first], end - first, trace->identity.rank, known, found);
    }
}
