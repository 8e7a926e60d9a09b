/* Runs a later pass over many traces, on all cores. */
#pragma once

#include "analyzer/base/options.h"
#include "analyzer/ranks/job_data.h"

enum pass { PASS_ARRIVALS, PASS_CAUSES };

/* Consecutive items, from `first` up to `end`. */
struct share {
    unsigned first, end;
};

static inline struct share share_of(uint64_t items, unsigned part, unsigned parts) {
    return (struct share){items * part / parts, items * (part + 1) / parts};
}

/* Reads a share of the known traces. NULL with an error when one can no longer be opened. */
struct job_data *pass_run(enum pass pass, const struct job_data *known, struct share share,
                          const struct options *options, GError **error);
