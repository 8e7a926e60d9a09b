/* One rank's calls of MPI_Barrier, and the communicators that they name. */
#ifndef CLPROF_ANALYZER_RANKS_VISITS_H
#define CLPROF_ANALYZER_RANKS_VISITS_H

#include "analyzer/ranks/findings.h"

/* By communicator id, to g_free(); NULL where the members are unknown. */
const struct communicator **communicators_of(const struct trace *trace);

struct visit {
    const struct communicator *communicator;
    const struct meeting *meeting;
    uint64_t enter_ns, exit_ns;
    uint32_t site, thread;
    bool selected;
};

/* The barriers that other ranks recorded too, by time of entry. `starts`, unless NULL, gets those
 * of struct notes, in rising order. */
GArray *visits_read(const struct trace *trace, const struct findings *known, GArray *starts);

/* What a site's commands or calls count as; NULL for markers and the like. */
const struct activity *site_activity(const struct site *site);

#endif
