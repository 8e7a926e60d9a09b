#include "analyzer/ranks/clocks.h"

#include "analyzer/base/each.h"

#include <math.h>

enum { SAME_CLOCK_NS = 1000000 }; /* a process reads its two clocks less than this apart */
#define MIN_DRIFT_SPAN_NS 1e10    /* over less, the noise of the exits would pass for drift */
#define MAX_DRIFT 1e-2            /* far more than any oscillator's */

int64_t calendar_offset_ns(uint64_t own_calendar_ns, uint64_t other_calendar_ns, bool same_host) {
    int64_t offset_ns = (int64_t)(own_calendar_ns - other_calendar_ns);
    return same_host && offset_ns > -SAME_CLOCK_NS && offset_ns < SAME_CLOCK_NS ? 0 : offset_ns;
}

int64_t clock_shared_ns(const struct rank_summary *clock, uint64_t ns) {
    int64_t drift_ns = llround((double)(int64_t)(ns - clock->offset_at_ns) * clock->drift);
    return (int64_t)(ns + (uint64_t)clock->offset_ns + (uint64_t)drift_ns);
}

/* Sets the clock at one end of a link from that at the other. */
static void follow(const struct clock_link *link, const struct rank_summary *from,
                   struct rank_summary *to) {
    uint64_t own_ns[2], offset_ns[2];
    for (int end = 0; end < 2; end++) {
        uint64_t rank_ns = link->at_ns[end],
                 reference_ns = rank_ns + (uint64_t)link->offset_ns[end];
        own_ns[end] = to->rank == link->rank ? rank_ns : reference_ns;
        uint64_t other_ns = to->rank == link->rank ? reference_ns : rank_ns;
        offset_ns[end] = (uint64_t)clock_shared_ns(from, other_ns) - own_ns[end];
    }
    double span_ns = (double)(int64_t)(own_ns[1] - own_ns[0]);
    double change_ns = (double)(int64_t)(offset_ns[1] - offset_ns[0]);
    to->offset_at_ns = own_ns[0];
    to->offset_ns = (int64_t)offset_ns[0];
    to->drift = span_ns < MIN_DRIFT_SPAN_NS ? from->drift
                                            : CLAMP(change_ns / span_ns, -MAX_DRIFT, MAX_DRIFT);
    to->clock = CLOCK_FROM_BARRIERS;
}

/* Each link seen from one of its ends. */
struct edge {
    int64_t from, to;
    const struct clock_link *link;
};

static int edge_compare(const void *first, const void *second) {
    const struct edge *a = first, *b = second;
    return COMPARE(a->from, b->from) ?: COMPARE(a->to, b->to);
}

static GArray *edges_of(const GArray *links) {
    GArray *edges = g_array_new(false, false, sizeof(struct edge));
    FOR_EACH_IN (const struct clock_link, link, links) {
        struct edge both[] = {{link->rank, link->reference, link},
                              {link->reference, link->rank, link}};
        g_array_append_vals(edges, both, 2);
    }
    g_array_sort(edges, edge_compare);
    return edges;
}

struct walk {
    struct job *job;
    const GArray *edges;
    unsigned *first_edges; /* by index in job->ranks, with one more entry for the end */
    bool *placed;
};

/* Breadth first, so that each rank is as few links from the start as can be. */
static void spread_from(const struct walk *walk, struct rank_summary *start) {
    struct rank_summary *all = (struct rank_summary *)walk->job->ranks->data;
    GQueue waiting = G_QUEUE_INIT;
    walk->placed[start - all] = true;
    for (struct rank_summary *from = start; from; from = g_queue_pop_head(&waiting)) {
        for (unsigned i = walk->first_edges[from - all]; i < walk->first_edges[from - all + 1];
             i++) {
            const struct edge *edge = &g_array_index(walk->edges, struct edge, i);
            struct rank_summary *to = job_rank(walk->job, edge->to);
            if (!to || walk->placed[to - all]) continue;
            follow(edge->link, from, to);
            walk->placed[to - all] = true;
            g_queue_push_tail(&waiting, to);
        }
    }
}

void clocks_align(const struct job_data *data, struct job *job) {
    unsigned count = job->ranks->len;
    struct rank_summary *all = (struct rank_summary *)job->ranks->data;
    const struct rank_trace *traces = (struct rank_trace *)data->traces->data;
    g_autoptr(GArray) edges = edges_of(data->links);
    unsigned *first_edges = g_new(unsigned, (size_t)count + 1);
    bool *placed = g_new0(bool, count);
    for (unsigned i = 0, at = 0; i < count; i++) {
        while (at < edges->len && g_array_index(edges, struct edge, at).from < all[i].rank) at++;
        first_edges[i] = at;
    }
    first_edges[count] = edges->len;
    for (unsigned i = 0; i < count; i++) {
        if (placed[i]) continue;
        all[i].clock = i ? CLOCK_FROM_CALENDAR : CLOCK_IS_REFERENCE;
        all[i].offset_ns = calendar_offset_ns(traces[i].calendar_ns, traces[0].calendar_ns,
                                              traces[i].host == traces[0].host);
        spread_from(&(struct walk){job, edges, first_edges, placed}, &all[i]);
    }
    g_free(first_edges);
    g_free(placed);
}
