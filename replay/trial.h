/* Checks the original and its variants, and times them in turns within the budget. */
#pragma once

#include "analyzer/compare/rows.h"
#include "replay/variants.h"
#include "replay/worker.h"

struct trial {
    const struct job *job;
    struct worker worker;
    struct device_facts device;
    GPtrArray *variants; /* once it has run, as variants_sort() leaves them */
    GArray *times_ns;    /* doubles, of the original */
    bool is_search;

    uint64_t start_ns, open_ns; /* the second is how long the original took to build and run */
    uint64_t launch_ns;         /* on the host, of one launch of the original and its check */
};

/* False with an error when the original cannot run. */
bool trial_run(struct trial *trial, const struct job *job, GError **error);

static inline struct variant *trial_original(const struct trial *trial) {
    return trial->variants->pdata[0];
}

/* One launch as two builds make it, each with its own source, options, sizes and inputs. */
struct duel {
    const struct capture *captures[SIDES];
    double threshold, error_rate;
    uint64_t budget_ns;
    bool is_cold; /* as in struct job */
};

/* Times them in turns until the change is decided. Fills in the change, and the times. */
bool trial_duel(const struct duel *duel, struct replay *replay, GError **error);

/* The variant to take: right, and shown to be faster. Or NULL. */
const struct variant *trial_winner(const struct trial *trial);
