/* One rank's calls of MPI_Barrier, and the communicators that they name. */
#pragma once

#include "analyzer/ranks/job_data.h"
#include "analyzer/timeline/timeline.h"

/* A successful call. */
struct barrier_call {
    const struct communicator *communicator; /* NULL when its members are unknown */
    const struct barrier *barrier;           /* set by barrier_calls_match() */
    uint64_t sequence, enter_ns, exit_ns;
    uint32_t site, thread;
    bool selected;
};

struct barrier_calls {
    const struct trace *trace;
    const struct communicator **communicators; /* by id */
    GArray *calls;                             /* struct barrier_call */
    GArray *starts; /* uint64_t: moments from which the timeline shows all that the rank does */
};

struct barrier_calls *barrier_calls_new(const struct trace *trace);
void barrier_calls_free(struct barrier_calls *log);

/* Fills them in from a timeline's first pass. */
survey_function barrier_calls_survey;

/* Keeps the calls that other ranks recorded too, and puts both arrays in order of time. */
void barrier_calls_match(struct barrier_calls *log, const struct job_data *known);

/* MPI_Init or MPI_Init_thread. */
bool site_starts_mpi(const struct site *site);

/* What counts as "in MPI": any MPI call but those and MPI_Finalize. */
bool site_communicates(const struct site *site);
