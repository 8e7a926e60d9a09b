/* Rank statistics on two small samples, one value per run. Samples are never empty. */
#pragma once

#include <stddef.h>

struct sample {
    const double *values; /* borrowed; none is negative or NaN */
    size_t count;
};

struct range {
    double min, median, max;
};

struct range stats_range(struct sample sample);

/* One-sided p-values of the Mann-Whitney U test. They are exact, also with ties, for up to
 * STATS_MAX_EXACT values in all; beyond that they come from the normal approximation. */
enum { STATS_MAX_EXACT = 40 };

struct p_values {
    double larger, smaller; /* for "after is larger than before", and the reverse */
};

struct p_values stats_mann_whitney(struct sample before, struct sample after);

/* The smallest p-value that samples of these sizes can give. */
double stats_least_p(size_t before, size_t after);

/* after / before - 1 by the Hodges-Lehmann estimate, which is the median over all pairs of values,
 * with an interval of z standard deviations. Samples too small for that get the range of the pairs.
 * Any of the three is infinite where `before` has zeros. */
struct relative_change {
    double estimate, low, high;
};

struct relative_change stats_change(struct sample before, struct sample after, double z);

/* The longer arm of the interval, as a fraction of the ratio. */
double stats_margin(struct relative_change change);

/* What a standard normal variable exceeds with this chance, of at most a half. */
double stats_z(double p);
