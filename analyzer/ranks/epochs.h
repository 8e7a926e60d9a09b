/* One rank's epochs, and the one that a moment lies in.
 *
 * An epoch leads up to a barrier. It starts at the previous barrier among the same ranks, because
 * that is where they were last in step. So each group of ranks has epochs of its own, and a moment
 * lies in one of each group's. */
#pragma once

#include "analyzer/ranks/calls.h"

/* Every event is looked up once for each group, so only a rank's first groups are followed. */
enum { MAX_GROUPS = 16 };

struct epoch {
    const struct barrier_call *call; /* the epoch ends where this is entered */
    uint64_t from_ns;
    uint64_t calls_ns; /* to be filled in: time in recorded calls, on the barrier's thread */
};

struct group {
    const char *members;
    GArray *epochs; /* struct epoch, in order of time; never empty */
    unsigned hint;
    uint64_t synchronised_ns; /* the exit from its latest barrier */
};

struct epochs {
    struct group groups[MAX_GROUPS];
    unsigned group_count;
};

/* From matched calls, which must outlive the epochs. */
void epochs_find(struct epochs *epochs, const struct barrier_calls *log);
void epochs_clear(struct epochs *epochs);

/* NULL when the moment lies in none of the group's epochs. */
struct epoch *epoch_at(struct group *group, uint64_t ns);
