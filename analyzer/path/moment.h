/* A point of the run: when it was, and when it would be in each of several scenarios. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_COLUMNS = 8 }; /* scenarios in one replay */

#define NEVER INT64_MIN

struct moment {
    int64_t time_ns;  /* as measured, on the clock that all processes share; or NEVER */
    uint64_t segment; /* the end of the longest path to here, in column 0; see trail.h */
    uint32_t work;    /* the site of the latest command that led here, or 0 */
    double shift_ns[MAX_COLUMNS];
};

#define NO_MOMENT ((struct moment){.time_ns = NEVER})

/* In column 0. */
static inline int64_t moment_ns(const struct moment *moment) {
    return moment->time_ns + (int64_t)moment->shift_ns[0];
}

/* Makes it the later of the two, in each column. */
static inline void moment_fold(struct moment *into, const struct moment *from, unsigned columns) {
    if (from->time_ns == NEVER) return;
    if (into->time_ns == NEVER) {
        *into = *from;
        return;
    }
    double ahead_ns = (double)(from->time_ns - into->time_ns);
    if (from->shift_ns[0] + ahead_ns > into->shift_ns[0]) into->segment = from->segment;
    for (unsigned i = 0; i < columns; i++)
        into->shift_ns[i] = MAX(into->shift_ns[i], from->shift_ns[i] + ahead_ns) - MAX(ahead_ns, 0);
    if (ahead_ns < 0) return;
    into->time_ns = from->time_ns;
    into->work = from->work ?: into->work;
}

/* What is usual for one kind of edge: the median of the last three that were seen, or of 0 in their
 * place. */
struct latency {
    int64_t usual_ns, last_ns[2];
};

static inline void latency_learn(struct latency *latency, int64_t seen_ns) {
    const int64_t most_ns = 1000000;
    int64_t low_ns = MIN(latency->last_ns[0], latency->last_ns[1]),
            high_ns = MAX(latency->last_ns[0], latency->last_ns[1]);
    seen_ns = CLAMP(seen_ns, 0, most_ns);
    *latency = (struct latency){CLAMP(seen_ns, low_ns, high_ns), {seen_ns, latency->last_ns[0]}};
}

/* The time from a moment to the next one along an edge. */
struct edge {
    double slack_ns, latency_ns;
};

/* A moment that needs two others: one of its thread's own, and another that may be NEVER. */
struct junction {
    struct edge own, other;
    double shared_ns; /* follows whichever comes last */
    bool other_is_last;
};

/* The edge that came last keeps its measured latency. The other had slack, and gets the usual
 * latency of its kind. With `shares`, what the last took beyond that belongs to the junction
 * itself. */
static inline struct junction junction_at(int64_t time_ns, int64_t own_ns, int64_t other_ns,
                                          struct latency usual[2], bool shares) {
    double own = (double)(time_ns - own_ns), own_usual = (double)usual[0].usual_ns;
    double other = other_ns == NEVER ? HUGE_VAL : (double)(time_ns - other_ns),
           other_usual = (double)usual[1].usual_ns;
    struct junction junction = {.other_is_last = other - other_usual < own - own_usual};
    if (shares)
        junction.shared_ns = MAX(junction.other_is_last ? other - other_usual : own - own_usual, 0);
    own -= junction.shared_ns;
    other -= junction.shared_ns;
    junction.own.latency_ns = junction.other_is_last ? MIN(own_usual, own) : own;
    junction.other.latency_ns = junction.other_is_last ? other : MIN(other_usual, other);
    junction.own.slack_ns = own - junction.own.latency_ns;
    junction.other.slack_ns = other - junction.other.latency_ns;
    if (shares) return junction;
    if (own_ns >= other_ns)
        latency_learn(&usual[0], time_ns - own_ns);
    else if (other < own - own_usual)
        latency_learn(&usual[1], time_ns - other_ns);
    return junction;
}

/* The shift that an edge passes on, if `cut` of its latency is gone. */
static inline double edge_shift_ns(struct edge edge, double shift_ns, double cut) {
    return shift_ns - edge.slack_ns - edge.latency_ns * cut;
}

static inline bool junction_takes_other(const struct junction *junction, double own_ns,
                                        double other_ns) {
    return junction->other_is_last ? other_ns >= own_ns : other_ns > own_ns;
}
