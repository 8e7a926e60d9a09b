/* No message arrives before it is sent, which bounds the offset between two clocks from one side,
 * and one in the other direction from the other. A call that took long has waited, so its bound is
 * close. The space between two bounds is therefore shared out inversely to the lengths of their
 * calls. For a collective that comes to its members leaving at the same moment.
 *
 * Each clock is then placed through the chain of such links that leaves the least doubt. */
#include "analyzer/graph/align.h"

#include "analyzer/base/each.h"
#include "analyzer/base/heap.h"
#include "analyzer/base/index.h"
#include "analyzer/graph/replay.h"

#include <math.h>

enum {
    SLICES = CLOCK_POINTS, /* of the run; they double in length as it goes on */
    FIRST_SLICE_LOG = 28,
    MAX_LINKS = 16, /* of one clock, beyond those that connect it at all */
    /* With messages in one direction only: a call that long has waited, or else nothing is sure. */
    WAITED_NS = 100000,
    GUESSED_NS = 1000000000,
    FINE_DOUBT_NS = 20000,
};

/* The second clock less the first is at least, or at most, the offset. */
struct bound {
    int64_t time_ns, offset_ns;
    int64_t call_ns; /* plus 1, so that 0 is no bound */
};

enum { AT_LEAST, AT_MOST };

struct link {
    struct host *ends[2];
    unsigned slice_log;
    struct bound slices[SLICES][2];
};

/* The lanes that read one clock. Until the end, times are those of the first guess. */
struct host {
    const struct steps *first;
    int64_t guess_ns;
    GPtrArray *links;
    struct host *joined; /* leads to one host of all that are connected */
    struct clock clock;
    bool is_placed, is_fitted;
};

struct alignment {
    struct host **hosts; /* by lane */
    GPtrArray *links;
    GHashTable *link_index;
};

/* ---- Collecting bounds ---- */

static struct host *representative(struct host *host) {
    while (host->joined) host = host->joined = host->joined->joined ?: host->joined;
    return host;
}

static struct link *link_between(struct alignment *alignment, struct host *first,
                                 struct host *second) {
    struct host *ends[] = {first, second};
    struct link *link = index_find(alignment->link_index, ends, sizeof ends);
    if (link) return link;
    struct host *one = representative(first), *other = representative(second);
    if (one != other)
        other->joined = one;
    else if (MAX(first->links->len, second->links->len) >= MAX_LINKS)
        return NULL;
    link = index_row(alignment->link_index, alignment->links, ends, sizeof ends, sizeof *link);
    link->slice_log = FIRST_SLICE_LOG;
    g_ptr_array_add(first->links, link);
    g_ptr_array_add(second->links, link);
    return link;
}

static void tighten(struct bound *kept, int side, struct bound bound) {
    int change = COMPARE(bound.offset_ns, kept->offset_ns);
    if (bound.call_ns && (!kept->call_ns || change == (side == AT_LEAST ? 1 : -1))) *kept = bound;
}

static void halve(struct link *link) {
    for (int i = 2; i < 2 * SLICES; i++) {
        struct bound moved = link->slices[i / 2][i % 2];
        link->slices[i / 2][i % 2].call_ns = 0;
        tighten(&link->slices[i / 4][i % 2], i % 2, moved);
    }
    link->slice_log++;
}

/* To the slice that holds the time. */
static void add_bound(struct alignment *alignment, const struct side *from, const struct side *to,
                      int64_t time_ns) {
    struct host *sender = alignment->hosts[from->lane], *receiver = alignment->hosts[to->lane];
    if (sender == receiver) return;
    bool forwards = sender->first->rank < receiver->first->rank;
    struct link *link =
        link_between(alignment, forwards ? sender : receiver, forwards ? receiver : sender);
    if (!link) return;
    int64_t ahead_ns = to->exit_ns - from->posted_ns;
    time_ns = MAX(time_ns, 0);
    while (time_ns >> link->slice_log >= SLICES) halve(link);
    int side = forwards ? AT_MOST : AT_LEAST;
    tighten(&link->slices[time_ns >> link->slice_log][side], side,
            (struct bound){to->exit_ns, forwards ? ahead_ns : -ahead_ns,
                           to->exit_ns - to->enter_ns + 1});
}

/* The member whose call is the shortest has come last, and so gives the closest bounds. All go to
 * one slice, since a loose one needs its opposite. */
static void take_meeting(void *alignment, const struct meeting *meeting) {
    if (meeting->kind == MESSAGE_SEND && meeting->origin.is_posted && meeting->last.is_done &&
        !meeting->raced)
        add_bound(alignment, &meeting->origin, &meeting->last, meeting->last.exit_ns);
    if (!meeting->sides) return;
    const struct side *last = (const struct side *)meeting->sides->data;
    FOR_EACH_IN (const struct side, side, meeting->sides)
        if (side->exit_ns - side->posted_ns < last->exit_ns - last->posted_ns) last = side;
    FOR_EACH_IN (const struct side, side, meeting->sides) {
        add_bound(alignment, last, side, last->exit_ns);
        add_bound(alignment, side, last, last->exit_ns);
    }
}

static void take_call(void *alignment, const struct mpi_call *call) {
    FOR_EACH (const struct request, request, call->requests)
        if (request->kind == MESSAGE_FROM_ROOT && request->meeting->origin.is_posted)
            add_bound(
                alignment, &request->meeting->origin,
                &(struct side){call->lane, .enter_ns = call->enter_ns, .exit_ns = call->exit_ns},
                call->exit_ns);
}

/* ---- Fitting ---- */

/* Of the next slice in that direction that has any bound; 0 if that has none on this side. */
static int64_t neighbours_call_ns(const struct link *link, int slice, int step, int side) {
    for (int at = slice + step; at >= 0 && at < SLICES; at += step) {
        const struct bound *bounds = link->slices[at];
        if (bounds[AT_LEAST].call_ns || bounds[AT_MOST].call_ns) return bounds[side].call_ns;
    }
    return 0;
}

/* Returns by how much the point may be wrong; INT64_MAX if there is none. A call can be long
 * without having waited, so a slice's only bound yields to a neighbour's longer one. */
static int64_t estimate(const struct link *link, int slice, struct clock_point *point) {
    const struct bound *bounds = link->slices[slice];
    int side = bounds[AT_MOST].call_ns > bounds[AT_LEAST].call_ns;
    const struct bound *near = &bounds[side], *far = &bounds[!side];
    *point = (struct clock_point){near->time_ns, near->offset_ns};
    if (!near->call_ns) return INT64_MAX;
    if (!far->call_ns) {
        for (int step = -1; step <= 1; step += 2)
            if (neighbours_call_ns(link, slice, step, !side) > near->call_ns) return INT64_MAX;
        return near->call_ns > WAITED_NS ? WAITED_NS : GUESSED_NS;
    }
    double share = (double)(far->call_ns - 1) / (double)MAX(near->call_ns + far->call_ns - 2, 1);
    int64_t shift_ns = llround(share * (double)(far->offset_ns - near->offset_ns));
    point->own_ns += llround(share * (double)(far->time_ns - near->time_ns));
    point->offset_ns += shift_ns;
    return llabs(shift_ns);
}

static int64_t link_doubt_ns(const struct link *link) {
    int64_t least_ns = INT64_MAX;
    for (int i = 0; i < SLICES; i++) {
        int64_t doubt_ns = estimate(link, i, &(struct clock_point){0});
        least_ns = MIN(least_ns, doubt_ns);
    }
    return clock_bounded_ns(least_ns);
}

/* Through the slices that leave little doubt. The others only push it into their bounds. */
static struct clock link_fit(const struct link *link) {
    struct clock fit = {0};
    int64_t limit_ns = 2 * link_doubt_ns(link) + FINE_DOUBT_NS;
    bool is_sure[SLICES];
    for (int i = 0; i < SLICES; i++) {
        struct clock_point point;
        is_sure[i] = estimate(link, i, &point) <= limit_ns;
        if (is_sure[i]) clock_add_point(&fit, point);
    }
    for (int i = 0; i < 2 * SLICES; i++) {
        const struct bound *bound = &link->slices[i / 2][i % 2];
        if (bound->call_ns && !is_sure[i / 2] &&
            COMPARE(bound->offset_ns, clock_offset_ns(&fit, bound->time_ns)) ==
                (i % 2 == AT_LEAST ? 1 : -1))
            clock_add_point(&fit, (struct clock_point){bound->time_ns, bound->offset_ns});
    }
    return fit;
}

static void follow(const struct link *link, const struct host *from, struct host *to) {
    struct clock fit = link_fit(link);
    for (const struct clock_point *point = fit.points; point < fit.points + fit.count; point++) {
        int64_t ahead_ns = to == link->ends[1] ? point->offset_ns : -point->offset_ns;
        clock_add_point(
            &to->clock,
            (struct clock_point){
                point->own_ns, clock_offset_ns(&from->clock, point->own_ns - ahead_ns) - ahead_ns});
    }
}

/* Dijkstra's algorithm. */
static void spread_from(struct host *host, bool is_fitted) {
    struct heap links = {0};
    for (int64_t doubt_ns = 0; host;) {
        host->is_placed = true;
        host->is_fitted = is_fitted;
        FOR_EACH (struct link, link, host->links)
            heap_push(&links, clock_bounded_ns(doubt_ns + link_doubt_ns(link) + 1), link);
        for (host = NULL; !host && links.count;) {
            doubt_ns = heap_least(&links);
            const struct link *link = heap_pop(&links);
            int far = link->ends[0]->is_placed;
            if (link->ends[far]->is_placed) continue;
            follow(link, link->ends[!far], host = link->ends[far]);
        }
    }
    g_free(links.entries);
}

/* ---- Hosts ---- */

static int64_t by_calendar_ns(const struct steps *own, const struct steps *other) {
    return calendar_offset_ns(own->calendar_ns, other->calendar_ns, own->host == other->host);
}

static void free_host(void *host) {
    g_ptr_array_unref(((struct host *)host)->links);
    g_free(host);
}

/* Containers on different machines can have one name, and one machine several clocks. */
static GPtrArray *find_hosts(const GPtrArray *lanes, struct host **by_lane) {
    GPtrArray *hosts = g_ptr_array_new_with_free_func(free_host);
    FOR_EACH (const struct steps, steps, lanes) {
        struct host *found = NULL;
        for (guint i = hosts->len; i-- && !found;) {
            struct host *host = hosts->pdata[i];
            if (host->first->host == steps->host && !by_calendar_ns(steps, host->first))
                found = host;
        }
        if (!found) {
            struct host host = {steps, -clock_bounded_ns((int64_t)steps->ready_ns),
                                .links = g_ptr_array_new()};
            g_ptr_array_add(hosts, found = g_memdup2(&host, sizeof host));
        }
        *by_lane++ = found;
    }
    return hosts;
}

void align_clocks(const GPtrArray *lanes, struct clock *clocks, bool *is_fitted) {
    g_autofree struct host **by_lane = g_new(struct host *, lanes->len);
    g_autoptr(GPtrArray) hosts = find_hosts(lanes, by_lane);
    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) link_index = index_new();
    struct alignment alignment = {by_lane, links, link_index};
    for (guint i = 0; i < lanes->len; i++) clocks[i] = clock_with_offset(by_lane[i]->guess_ns);
    if (hosts->len > 1)
        replay(lanes, clocks,
               &(struct listener){&alignment, .call = take_call, .met = take_meeting}, 1);

    const struct host *reference = by_lane[0];
    FOR_EACH (struct host, host, hosts) {
        if (host->is_placed) continue;
        host->clock =
            clock_with_offset(by_calendar_ns(host->first, reference->first) - host->guess_ns);
        spread_from(host, host == reference);
    }
    for (guint i = 0; i < lanes->len; i++) {
        const struct host *host = by_lane[i];
        clocks[i] = host->clock;
        for (struct clock_point *point = clocks[i].points;
             point < clocks[i].points + clocks[i].count; point++)
            *point = (struct clock_point){point->own_ns - host->guess_ns,
                                          point->offset_ns + host->guess_ns};
        is_fitted[i] = host->is_fitted;
    }
} /* NOLINT(clang-analyzer-unix.Malloc): it does not know g_autofree */
