/* What the traces of an MPI job say together: figures over ranks, who waits for whom and why, and
 * how the ranks' clocks relate. */
#pragma once

#include "analyzer/graph/activity.h"
#include "analyzer/graph/clock.h"

#include <glib.h>

/* Each rank's total of something, summarised over the ranks that have it. Ties go to the lowest. */
struct spread {
    uint64_t ranks, count, total_ns;
    uint64_t min_ns, max_ns;
    int64_t min_rank, max_rank;
    bool estimated; /* some commands went untimed */
};

static inline uint64_t spread_mean_ns(const struct spread *spread) {
    return spread->ranks ? spread->total_ns / spread->ranks : 0;
}

/* The largest total over the mean: 1 when all ranks are equal. */
static inline double spread_imbalance(const struct spread *spread) {
    if (!spread->total_ns) return 1;
    return (double)spread->max_ns * (double)spread->ranks / (double)spread->total_ns;
}

struct rank_statistic {
    struct activity activity;
    struct spread spread;
};

/* Since two ranks were last in step: the late one's mean, and that of the one that waited. */
struct excess {
    struct activity activity;
    uint64_t own_ns, others_ns;
    double own_count, others_count;
    bool estimated;
};

enum { MAX_EXCESSES = 4 };

struct excesses {
    unsigned count;
    struct excess items[MAX_EXCESSES]; /* the likeliest cause first */
};

/* The barriers of one call path on communicators with the same members. */
struct barrier_site {
    const struct stack *stack;
    const char *members; /* world ranks, such as "0-3"; empty when unknown */
    struct spread wait;  /* time inside the call */
    /* Of wait.count: the calls that were matched with other ranks' calls, those of them for which
     * last_rank came last, and those for which some member's call is in no trace. */
    uint64_t matched, last_count, partial;
    int64_t last_rank; /* NO_RANK when nothing was matched */
    struct excesses did_more;
};

/* A function, at a call path. */
struct mpi_place {
    const char *name;
    const struct stack *stack;
};

/* The calls of one place that are in the timelines. Their remaining time moves data. */
struct mpi_site {
    struct mpi_place place;
    uint64_t total_ns, wait_ns, unmatched_ns;
    uint64_t exchange_ns;           /* of the remaining time: in sends and receives */
    uint64_t small_count, small_ns; /* sends right after another, and the time of such messages */
};

/* X(KIND, key in JSON). The first three are those of enum wait_kind. */
#define BLAMES(X)                                                                                  \
    X(SENDER, "late_senders")                                                                      \
    X(RECEIVER, "late_receivers")                                                                  \
    X(MEMBER, "late_members")                                                                      \
    X(CAUSE, "first_causes") /* the same time once more, by the end of its chain of waits */

#define X(kind, key) BLAME_##kind,
enum blame_kind { BLAMES(X) BLAME_KINDS };
#undef X

/* The time that one place has waited for one rank. */
struct blame {
    struct mpi_place place;
    int64_t rank;
    uint64_t count, wait_ns;
};

/* A rank that was late by its own doing, and the place at which others waited for it. */
struct delay {
    struct mpi_place place;
    int64_t rank;
    const char *members;        /* of a barrier; else NULL */
    uint32_t at_start;          /* 1: the two had not been in step before */
    uint32_t in_mpi;            /* 1: it took longer to move data, and did not work longer */
    uint64_t count;             /* of times that it was late */
    uint64_t late_ns;           /* by how much, in all */
    uint64_t wait_ns;           /* of all ranks, down all chains */
    uint64_t own_ns, others_ns; /* as in an excess: all their time outside MPI */
    struct excesses did_more;
};

/* The messages from some ranks to some. Each end is the first of `ranks_per_end`. */
struct flow {
    int64_t from, to;
    uint64_t count, bytes;
};

/* Sends and receives in the timelines, and why some have no partner. */
struct matching {
    uint64_t matched, no_trace, raced, cut;
};

enum clock_source {
    CLOCK_FROM_CALENDAR,
    CLOCK_FROM_BARRIERS,
    CLOCK_FROM_MESSAGES,
    CLOCK_IS_REFERENCE
};

struct rank_summary {
    int64_t rank;
    uint64_t device_ns, mpi_ns, barrier_ns; /* mpi_ns: barriers too, but not start and finish */
    uint64_t wait_ns, longest_wait_ns;      /* of mpi_ns: for other ranks */
    uint64_t caused_ns;                     /* the waits of which it is the first cause */
    uint64_t last_count;                    /* barriers that it reached last */
    bool estimated;                         /* device_ns holds untimed commands */
    int64_t offset_ns;                      /* to the lowest rank's clock, at its start */
    enum clock_source clock;
};

struct job {
    uint64_t size, host_count, trace_bytes, ranks_per_end;
    const char *library;
    const char *missing; /* ranks with no trace, such as "1,4-7"; else empty */
    struct matching matching;
    GArray *ranks;                  /* struct rank_summary, by rank */
    GArray *statistics;             /* struct rank_statistic, largest first; none for one rank */
    GArray *barriers;               /* struct barrier_site, longest wait first */
    GArray *flows;                  /* struct flow */
    GPtrArray *sites;               /* struct mpi_site, longest first */
    GPtrArray *blames[BLAME_KINDS]; /* struct blame, longest first */
    GPtrArray *delays;              /* struct delay, by the wait that they cause */
    /* These two are by place in `ranks`, and NULL in a JSON profile. */
    GPtrArray *lanes; /* struct steps */
    struct clock *clocks;
};

/* What the late rank did more of, as in "kernel relax: 6.0 ms against 1.9 ms". Interned. */
const char *excess_text(const struct excess *excess);

struct job *job_new(void);
void job_free(struct job *job);

/* NULL when the rank has no trace. */
struct rank_summary *job_rank(const struct job *job, int64_t rank);

static inline struct rank_summary *job_lane(const struct job *job, uint32_t lane) {
    return &g_array_index(job->ranks, struct rank_summary, lane);
}
