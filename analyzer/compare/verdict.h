/* Judges one figure from its values in the runs of both sides. */
#pragma once

#include "analyzer/compare/match.h"
#include "analyzer/compare/pooled.h"

/* Worst first. */
enum verdict {
    VERDICT_REGRESSED,
    VERDICT_UNSURE,
    VERDICT_ADDED,
    VERDICT_REMOVED,
    VERDICT_IMPROVED,
    VERDICT_SAME,
    VERDICT_COUNT,
};

extern const char *const verdict_names[VERDICT_COUNT];

/* NaN stands for what does not apply. */
struct evidence {
    size_t runs[SIDES]; /* that have the figure */
    double median[SIDES];
    struct relative_change change; /* low and high include the error of an estimate */
    double error;                  /* of the change, from untimed launches: a fraction */
    bool estimated[SIDES];
    bool exact;        /* a count that is the same in all of the baseline's runs */
    bool counted;      /* a count, exact or not */
    struct p_values p; /* of the U test; NaN if the figure is exact or the runs are too few */
    struct contrast contrast; /* of a time that has a U test */
    struct p_values p_t;      /* of its t test, at first with no noise but its own */
};

/* `error` is each side's, from untimed launches. Samples may be empty. */
struct evidence verdict_weigh(const struct sample samples[SIDES], const double error[SIDES],
                              bool counted);

struct standard {
    double threshold;
    double tests;     /* among how many the chance of a false alarm is shared */
    bool enough_runs; /* the sides as a whole have enough for a test */
};

enum verdict verdict_of(const struct evidence *evidence, struct standard standard);

bool verdict_can_test(size_t base_runs, size_t new_runs);

/* The fewest runs a side with which so many tests can be corrected for in full. */
size_t verdict_good_runs(double tests);
