/* What each rank's trace gives by itself. It merges to the same result in any order. */
#pragma once

#include "analyzer/graph/steps.h"
#include "analyzer/profile/profile.h"
#include "analyzer/ranks/job.h"

struct tally {
    /* An activity, or else the members and the stack of a barrier. */
    struct tally_key {
        struct activity activity;
        const char *members;
        const struct stack *stack;
    } key;
    struct spread spread;
};

struct rank_trace {
    struct rank_summary summary;
    uint64_t trace_bytes;
    struct steps *steps;
};

struct totals {
    GPtrArray *tallies; /* struct tally */
    GHashTable *index;
    GArray *traces;  /* struct rank_trace */
    struct job *job; /* once concluded */
};

struct totals *totals_new(void);

/* Members of struct analysis. */
void *totals_begin(const struct trace *trace);
void totals_survey(void *state, const struct event *event);
void totals_surveyed(void *state, const struct profile *profile);
void totals_take(void *state, const struct event *event);
void *totals_end(void *state, struct profile *profile);
void totals_merge(void *into, void *from);
void totals_free(void *result);
json_t *totals_save(const void *result, struct catalog *catalog);
void *totals_load(const json_t *saved, const struct catalog *catalog);
