/* What the traces of an MPI job say together: figures over ranks, who waits for whom at barriers,
 * and how the ranks' clocks relate. */
#pragma once

#include "analyzer/model/model.h"

#include <glib.h>

/* X(KIND, name in JSON) */
#define ACTIVITY_KINDS(X)                                                                          \
    X(KERNEL, "kernel")                                                                            \
    X(TRANSFER, "transfer")                                                                        \
    X(REGION, "region")                                                                            \
    X(CALL, "call")                                                                                \
    X(WAIT, "wait") /* a call that only waits for the device */                                    \
    X(HOST, "host") /* the program's own code, between the calls that are recorded */

enum activity_kind {
#define X(kind, name) ACTIVITY_##kind,
    ACTIVITY_KINDS(X)
#undef X
        ACTIVITY_KIND_COUNT
};

/* Something that a rank spends time on, or all zero for nothing. Kernels go by name alone, because
 * ranks often build the same kernel with options of their own. */
struct activity {
    const char *name; /* interned; of a region, its whole path */
    uint64_t kind;
};

struct activity activity_of(enum activity_kind kind, const char *name);
/* What a site's commands or calls count as; nothing for markers and the like. */
struct activity site_activity(const struct site *site);
int activity_compare(struct activity a, struct activity b);
const char *activity_kind_name(enum activity_kind kind);
/* "kernel advect", "MPI_Recv". Interned, and not yet safe for a terminal. */
const char *activity_text(struct activity activity);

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

/* Since the communicator's previous barrier: the late rank's mean when it came last, and the mean
 * of the ranks that waited. */
struct excess {
    struct activity activity;
    uint64_t own_ns, others_ns;
    double own_count, others_count;
    bool estimated; /* some of its commands went untimed */
};

enum { MAX_EXCESSES = 4 };

/* The barriers of one call path on communicators with the same members. */
struct barrier_site {
    const struct stack *stack;
    const char *members; /* world ranks, such as "0-3"; empty when unknown */
    struct spread wait;  /* time inside the call */
    /* Of wait.count: the calls that were matched with other ranks' calls, those of them for which
     * last_rank came last, and those for which some member's call is in no trace. */
    uint64_t matched, last_count, partial;
    int64_t last_rank; /* NO_RANK when nothing was matched */
    unsigned excess_count;
    struct excess excesses[MAX_EXCESSES]; /* the likeliest cause first */
};

enum clock_source { CLOCK_FROM_CALENDAR, CLOCK_FROM_BARRIERS, CLOCK_IS_REFERENCE };

struct rank_summary {
    int64_t rank;
    uint64_t device_ns, mpi_ns, barrier_ns; /* mpi_ns: barriers too, but not start and finish */
    uint64_t last_count;                    /* barriers that it reached last */
    bool estimated;                         /* device_ns holds untimed commands */
    /* Its time t is t + offset_ns + (t - offset_at_ns) * drift on the lowest rank's clock. */
    int64_t offset_ns;
    uint64_t offset_at_ns;
    double drift;
    enum clock_source clock;
};

struct job {
    uint64_t size, host_count, trace_bytes;
    const char *library;
    const char *missing; /* ranks with no trace, such as "1,4-7"; else empty */
    GArray *ranks;       /* struct rank_summary, by rank */
    GArray *statistics;  /* struct rank_statistic, largest first; none for a single rank */
    GArray *barriers;    /* struct barrier_site, longest wait first */
};

/* What the late rank did more of, as in "kernel relax: 6.0 ms against 1.9 ms". Interned. */
const char *excess_text(const struct excess *excess);

struct job *job_new(void);
void job_free(struct job *job);

/* NULL when the rank has no trace. */
struct rank_summary *job_rank(const struct job *job, int64_t rank);

/* bsearch() for arrays that may be empty. */
void *array_search(const GArray *array, const void *key, GCompareFunc compare);
