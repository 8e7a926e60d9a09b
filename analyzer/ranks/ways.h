/* One rank's ways to its barriers, and the one that a moment lies on.
 *
 * A way starts at the previous barrier among the same ranks, because that is where they all were
 * level. So each group of ranks has ways of its own, and a moment lies on one of each group's. */
#ifndef CLPROF_ANALYZER_RANKS_WAYS_H
#define CLPROF_ANALYZER_RANKS_WAYS_H

#include "analyzer/ranks/visits.h"

/* Every event is looked up once for each group, so only a rank's first groups are followed. */
enum { MAX_GROUPS = 16 };

struct way {
    const struct visit *visit; /* the way ends where this is entered */
    uint64_t from_ns;
    uint64_t calls_ns; /* to be filled in: time in recorded calls, on the barrier's thread */
};

struct group {
    const char *members;
    GArray *ways; /* struct way, in order of time; never empty */
    unsigned hint;
    uint64_t level_ns; /* the exit from its latest barrier */
};

struct ways {
    struct group groups[MAX_GROUPS];
    unsigned group_count;
};

/* From what visits_read() gives, which must outlive the ways, and the process's start. */
void ways_lay(struct ways *ways, const GArray *visits, const GArray *starts, uint64_t start_ns);
void ways_clear(struct ways *ways);

/* NULL when the moment lies on none of the group's ways. */
struct way *way_at(struct group *group, uint64_t ns);

#endif
