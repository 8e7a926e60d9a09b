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
    const double *by_run[SIDES];  /* NaN where a run lacks it; borrowed */
    struct sample samples[SIDES]; /* the others, or the launches of a replay; borrowed */
    double median[SIDES];
    struct relative_change change; /* low and high include the error of an estimate */
    double error;                  /* of the change, from untimed launches: a fraction */
    bool estimated[SIDES];
    bool exact;        /* a count that is the same in all of the baseline's runs */
    bool counted;      /* a count, exact or not */
    struct p_values p; /* of the U test; NaN if the figure is exact or the runs are too few */
    struct contrast contrast; /* of a time that has a U test */
    struct p_values p_t;      /* of its t test, once it is settled */

    /* From verdict_settle(). */
    enum { BY_RUNS, BY_RUNS_IN_TURNS, BY_REPLAY } source;
    double detectable; /* the least slowdown that these values could have shown; may be infinite */
    bool is_decided;   /* more values would add nothing to the verdict */
};

/* `error` is each side's, from untimed launches. Samples may be empty. */
struct evidence verdict_weigh(const struct sample samples[SIDES], const double error[SIDES],
                              bool counted);

struct standard {
    double threshold;
    double tests;     /* among how many the chance of a false alarm is shared */
    bool enough_runs; /* the sides as a whole have enough for a test */
    size_t turns;     /* if the runs were taken in pairs, their number; else 0 */
    struct noise shared;
};

/* The chance of a false alarm that one figure may have, when it is measured in turns. */
double verdict_error_rate(struct standard standard);

/* Completes the evidence, now that the number of tests is known. */
void verdict_settle(struct evidence *evidence, struct standard standard);

/* Makes this interval, from pairs, the evidence's own. */
void verdict_take_change(struct evidence *evidence, struct relative_change change,
                         double threshold);

enum verdict verdict_of(const struct evidence *evidence, struct standard standard);

bool verdict_can_test(size_t base_runs, size_t new_runs);

/* The fewest runs a side with which so many tests can be corrected for in full. */
size_t verdict_good_runs(double tests);
