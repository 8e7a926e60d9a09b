/* Chooses what marks the iterations of a process's main loop, from a first pass over its trace. */
#pragma once

#include "analyzer/explain/breakdown.h"
#include "analyzer/timeline/event.h"
#include "analyzer/trace/trace.h"

/* With fewer, there is no second period after the first to compare with. */
enum { LEAST_ITERATIONS = 4 };

struct range {
    uint64_t first, last;
};

/* Whether the one is there for half of the other. */
static inline bool range_is_beside(struct range one, struct range other) {
    return overlap_ns(one.first, one.last, other.first, other.last) >=
           (other.last - other.first) / 2;
}

enum __attribute__((packed)) role {
    ROLE_NONE,
    ROLE_STARTS,  /* an iteration */
    ROLE_ENDS,    /* one: it is a wait */
    ROLE_FOLLOWS, /* starts one if it is the first since that wait */
};

struct head {
    const struct site *site;     /* as in struct phases; NULL without a loop */
    const struct region *region; /* whose visits are the iterations; or NULL */
    uint64_t count;
    const enum role *roles; /* by site id; they belong to the survey */
};

struct head_survey *head_survey_new(const struct trace *trace);
void head_survey_free(struct head_survey *survey);

/* Takes each command that is work, each wait and MPI call, and each visit of a region. */
void head_survey(struct head_survey *survey, const struct event *event);

/* What --iteration names, or else the main loop's own head. */
struct head head_choose(struct head_survey *survey);
