/* What has been learnt from some of a job's traces. Each trace is read in up to three passes, and
 * each pass needs the merged data of the one before:
 *
 *   1. With the rest of the report (totals.c): totals, and the lowest rank's times at each barrier.
 *   2. Arrivals (arrivals.c): each rank's clock is fitted to those times, which tells who was last.
 *   3. Causes (causes.c): what ranks did before they came last, and before they waited.
 *
 * So memory grows with the barriers of the job, but not with barriers times ranks. */
#pragma once

#include "analyzer/base/workers.h"
#include "analyzer/ranks/tally.h"

#include <jansson.h>

/* One barrier of one communicator. Part of it is known after pass 1, the rest after pass 2. */
struct barrier {
    uint64_t sequence;
    uint64_t enter_ns, exit_ns; /* of the reference, on its own clock */
    int64_t last_after_ns;      /* how long after the reference the last rank came */
    uint32_t reference;         /* the lowest rank that recorded it */
    uint32_t recorded;          /* by this many ranks; 0: the reference is not known here */
    uint32_t last_rank;
    uint32_t last_site; /* 0: the last rank is not known here */
};

/* What ranks agree on. Interned. */
struct communicator {
    const char *members;
    uint64_t ordinal, size;
};

/* The clock of `reference` less that of `rank`, at two times on the latter. */
struct clock_link {
    int64_t rank, reference;
    uint64_t at_ns[2];
    int64_t offset_ns[2];
};

struct rank_trace {
    int64_t rank;
    const char *path, *host;
    uint64_t calendar_ns; /* the calendar's clock less the rank's own */
    uint64_t trace_bytes, device_ns, mpi_ns, barrier_ns;
    bool estimated; /* device_ns is not exact */
    bool corrected; /* its stamps need trace_correct() */
    uint64_t calls; /* barriers in its timeline */
};

struct job_data {
    struct tallies *tallies;
    GHashTable *barriers; /* by communicator: arrays of struct barrier, by sequence */
    GArray *links;        /* struct clock_link */
    GArray *traces;       /* struct rank_trace */
    struct job *job;      /* once concluded */
};

struct job_data *job_data_new(void);
/* These have the types that struct analysis asks for. */
void job_data_free(void *result);
void job_data_merge(void *into, void *from);
json_t *job_data_save(const void *result, struct catalog *catalog);
void *job_data_load(const json_t *saved, const struct catalog *catalog);

extern const struct merger job_data_merger;

/* Barriers may be added in any order, and are sorted by job_data_close(). */
void job_data_add_barrier(struct job_data *data, const struct communicator *communicator,
                          struct barrier barrier);
/* Ends the data of one rank's trace. */
void job_data_close(struct job_data *data, int64_t rank);

/* NULL when there is none. */
const struct barrier *job_data_barrier(const struct job_data *data,
                                       const struct communicator *communicator, uint64_t sequence);

void job_data_sort_traces(struct job_data *data);
/* Needs them sorted. NULL when there is none. */
const struct rank_trace *job_data_trace(const struct job_data *data, int64_t rank);
