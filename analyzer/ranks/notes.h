/* The few events of a trace that the later passes start from. Pass 1 keeps them while a fixed
 * budget lasts, which spares two readings of the trace. Any thread may use its own notes. */
#ifndef CLPROF_ANALYZER_RANKS_NOTES_H
#define CLPROF_ANALYZER_RANKS_NOTES_H

#include "analyzer/trace/trace.h"

/* A successful call of MPI_Barrier. */
struct noted_barrier {
    uint64_t sequence, enter_ns, exit_ns;
    uint32_t site;
    uint32_t thread : 31, selected : 1;
};

struct notes {
    GArray *barriers; /* struct noted_barrier */
    GArray *starts;   /* uint64_t: moments from which the timeline shows all that the rank does */
    size_t kept_bytes;
};

struct notes *notes_new(void);
void notes_free(struct notes *notes); /* takes NULL */
void notes_add(struct notes *notes, const struct event *event);

/* Returns the notes; or frees them and returns NULL, when the budget is spent. */
struct notes *notes_keep(struct notes *notes);

struct notes *notes_read(const struct trace *trace);

/* MPI_Init or MPI_Init_thread. */
bool site_starts_mpi(const struct site *site);

#endif
