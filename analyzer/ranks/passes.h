/* The steps of the analysis; findings.h says how they fit together. */
#ifndef CLPROF_ANALYZER_RANKS_PASSES_H
#define CLPROF_ANALYZER_RANKS_PASSES_H

#include "analyzer/ranks/findings.h"

/* select.c: leaves out copies, and all MPI jobs but one. */
void select_traces(GPtrArray *paths, struct profile *warnings);

/* totals.c: pass 1. */
void *totals_begin(const struct trace *trace);
void totals_take(void *state, struct events events);
void *totals_end(void *state, struct profile *profile);

/* Passes 2 and 3 over one trace. They add to `found`. */
void arrivals_read(const struct trace *trace, const struct findings *known, struct findings *found);
void causes_read(const struct trace *trace, const struct findings *known, struct findings *found);

enum pass { PASS_ARRIVALS, PASS_CAUSES };

/* Consecutive items, from `first` up to `end`. */
struct share {
    unsigned first, end;
};

static inline struct share share_of(uint64_t items, unsigned part, unsigned parts) {
    return (struct share){items * part / parts, items * (part + 1) / parts};
}

/* Reads a share of known's participants, on all cores. NULL with an error when a trace can no
 * longer be opened. */
struct findings *pass_run_share(enum pass pass, const struct findings *known, struct share share,
                                const struct options *options, GError **error);

/* Reads all of them. clprof-report-mpi puts a function here that shares them out. */
extern struct findings *(*pass_run)(enum pass pass, const struct findings *known,
                                    const struct options *options, GError **error);

/* clocks.c: sets the offsets in job->ranks. */
void clocks_align(const struct findings *findings, struct job *job);
/* What to add to a rank's times to get another's, going by the calendar's clock alone. */
int64_t calendar_offset_ns(uint64_t own_epoch_ns, uint64_t other_epoch_ns, bool same_host);

/* barriers.c: fills job->barriers. */
void barriers_conclude(GHashTable *tallies, const GPtrArray *sorted, struct job *job);

/* text.c and json.c */
extern const struct section job_sections[];
void job_json(const void *result, const struct profile *profile, json_t *document);
void *job_from_document(const json_t *document, const struct profile *profile);

#endif
