/* One rank's calls of MPI_Barrier, and the communicators that they name. */
#ifndef CLPROF_ANALYZER_RANKS_VISITS_H
#define CLPROF_ANALYZER_RANKS_VISITS_H

#include "analyzer/ranks/findings.h"

/* By communicator id, to g_free(); NULL where the members are unknown. */
const struct communicator **communicators_of(const struct trace *trace);

/* The communicator of an event that is a successful barrier, else NULL. */
static inline const struct communicator *barrier_of(const struct event *event,
                                                    const struct trace *trace,
                                                    const struct communicator *const *by_id) {
    const struct call_record *call = &event->record.call;
    if (event->record.kind != RECORD_CALL || event->site->op != OP_MPI_BARRIER || call->error)
        return NULL;
    return by_id[trace->sites[call->site].communicator_id];
}

struct visit {
    const struct communicator *communicator;
    const struct meeting *meeting;
    uint64_t enter_ns, exit_ns;
    uint32_t site, thread;
    bool selected;
};

/* The barriers that other ranks recorded too, by time of entry. `starts`, unless NULL, gets the
 * moments from which the timeline shows all that the rank does, in rising order. */
GArray *visits_read(const struct trace *trace, const struct findings *known, GArray *starts);

/* What a site's commands or calls count as; NULL for markers and the like. */
const struct activity *site_activity(const struct site *site);

/* MPI_Init or MPI_Init_thread. */
bool site_starts_mpi(const struct site *site);

#endif
