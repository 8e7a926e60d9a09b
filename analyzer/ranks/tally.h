/* A table of figures by key, which merges to the same result in any order. */
#pragma once

#include "analyzer/json/members.h"
#include "analyzer/ranks/job.h"

#include <jansson.h>

/* What is counted, and the members of the key that it uses. */
enum tally_kind {
    TALLY_STATISTIC, /* activity */
    TALLY_WAIT,      /* members, stack: calls of MPI_Barrier */
    TALLY_PARTIAL,   /* members, stack: calls matched with only some of the members */
    TALLY_VOTE,      /* members, stack, rank, site: calls for which that rank came last, there */
    /* Before barriers. The entry with no activity counts the barriers. */
    TALLY_OF_LAST,   /* rank, site, activity: what a rank did before it came last */
    TALLY_OF_OTHERS, /* members, stack, activity: what ranks did before they had to wait */
};

/* Unused members are zero. There is no padding, since keys are hashed as bytes. */
struct tally_key {
    uint32_t kind;
    uint32_t site; /* an id in the trace of `rank` */
    int64_t rank;
    const char *members;
    const struct stack *stack;
    struct activity activity;
};

struct tally {
    struct tally_key key;
    struct spread spread;
};

/* One rank's part of a tally. */
struct sum {
    uint64_t count, ns;
    bool estimated;
};

struct tallies {
    GPtrArray *rows; /* struct tally */
    GHashTable *index;
};

struct tallies *tallies_new(void);
void tallies_free(struct tallies *tallies);
void tallies_add(struct tallies *tallies, struct tally_key key, struct sum sum);
/* Declares the sums so far to be one rank's. Do so before merging. */
void tallies_close(struct tallies *tallies, int64_t rank);
void tallies_merge(struct tallies *into, const struct tallies *from);

json_t *tallies_save(struct tallies *tallies, struct catalog *catalog);
void tallies_load(struct tallies *into, const json_t *saved, const struct catalog *catalog);

/* All zero when there is no such entry. */
struct spread tallies_get(struct tallies *tallies, struct tally_key key);

/* Returns the rows, by kind, members, stack, rank, site and activity. */
const GPtrArray *tallies_sort(struct tallies *tallies);
/* The index of the first one that is not before `key`. */
unsigned tallies_from(const GPtrArray *sorted, struct tally_key key);
