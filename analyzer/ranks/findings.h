/* What has been learnt from some of a job's traces. Each trace is read in up to three passes, and
 * each pass needs the merged findings of the one before:
 *
 *   1. With the rest of the report (totals.c): totals, and the lowest rank's times at each barrier.
 *   2. Arrivals (arrivals.c): each rank's clock is fitted to those times, which tells who was last.
 *   3. Causes (causes.c): what ranks did before they came last, and before they waited.
 *
 * So memory grows with the barriers of the job, but not with barriers times ranks. */
#ifndef CLPROF_ANALYZER_RANKS_FINDINGS_H
#define CLPROF_ANALYZER_RANKS_FINDINGS_H

#include "analyzer/ranks/notes.h"
#include "analyzer/ranks/tally.h"
#include "analyzer/read/workers.h"

/* One barrier of one communicator. Part of it is known after pass 1, the rest after pass 2. */
struct meeting {
    uint64_t sequence;
    uint64_t enter_ns, exit_ns; /* of the anchor, on its own clock */
    int64_t last_after_ns;      /* how long after the anchor the last rank came */
    uint32_t anchor;            /* the lowest rank that recorded it */
    uint32_t recorded;          /* by this many ranks; 0: the anchor is not known here */
    uint32_t last_rank;
    uint32_t last_site; /* 0: the last rank is not known here */
};

/* What ranks agree on. Interned. */
struct communicator {
    const char *members;
    uint64_t ordinal, size;
};

/* The clock of `anchor` less that of `rank`, at two times on the latter. */
struct clock_link {
    int64_t rank, anchor;
    uint64_t at_ns[2];
    int64_t offset_ns[2];
};

struct participant {
    int64_t rank;
    const char *path, *host;
    uint64_t epoch_ns; /* the calendar's clock less the rank's own */
    uint64_t trace_bytes, device_ns, mpi_ns, barrier_ns;
    bool estimated;      /* device_ns holds untimed commands */
    uint64_t visits;     /* barriers in its timeline */
    struct notes *notes; /* owned; or NULL, and always so once it has been saved and loaded */
};

struct findings {
    GHashTable *tallies;
    GHashTable *meetings; /* by communicator: arrays of struct meeting, by sequence */
    GArray *links;        /* struct clock_link */
    GArray *participants; /* struct participant */
    struct job *job;      /* once concluded */
};

struct findings *findings_new(void);
/* These have the types that struct analysis asks for. */
void findings_free(void *result);
void findings_merge(void *into, void *from);
json_t *findings_save(const void *result, struct catalog *catalog);
void *findings_load(const json_t *saved, const struct catalog *catalog);

extern const struct merger findings_merger;

/* Meetings may be added in any order, and are sorted by findings_close(). */
void findings_add_meeting(struct findings *findings, const struct communicator *communicator,
                          struct meeting meeting);
/* Ends the findings of one rank's trace. */
void findings_close(struct findings *findings, int64_t rank);

/* NULL when there is none. */
const struct meeting *findings_meeting(const struct findings *findings,
                                       const struct communicator *communicator, uint64_t sequence);

void findings_sort_participants(struct findings *findings);
/* Needs them sorted. NULL when there is none. */
const struct participant *findings_participant(const struct findings *findings, int64_t rank);

struct job *job_new(void);

/* bsearch() for arrays that may be empty. */
void *array_search(const GArray *array, const void *key, GCompareFunc compare);

#endif
