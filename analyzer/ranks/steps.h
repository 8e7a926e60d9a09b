/* The steps of the analysis, a file each. job_data.h says how they fit together. */
#pragma once

#include "analyzer/profile/profile.h"
#include "analyzer/ranks/job_data.h"

/* totals.c: pass 1, as members of struct analysis. */
void *totals_begin(const struct trace *trace);
void totals_survey(void *state, const struct event *event);
void *totals_end(void *state, struct profile *profile);

/* Passes 2 and 3 over one trace. They add to `found`. */
void arrivals_read(const struct trace *trace, const struct job_data *known, struct job_data *found);
void causes_read(const struct trace *trace, const struct job_data *known, struct job_data *found);

/* barriers.c: fills job->barriers. */
void barriers_conclude(struct tallies *tallies, const GPtrArray *sorted, struct job *job);

/* json.c: members of struct analysis. */
void job_json(const void *result, const struct profile *profile, json_t *document);
void *job_from_document(const json_t *document, const struct profile *profile);
