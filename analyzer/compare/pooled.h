/* A t test on the logarithms of two samples, which borrows from other figures to judge the noise.
 *
 * Ten runs say little about one kernel's noise, and that doubt costs a test much of its power. The
 * kernels of one program tend to be about equally noisy, so each one's variance is drawn towards
 * that of all, as far as they agree. This is the moderated t of G. K. Smyth, Statistical
 * Applications in Genetics and Molecular Biology 3 (2004), article 3. */
#pragma once

#include "analyzer/compare/stats.h"

/* A variance, and its degrees of freedom. With none, nothing is known. */
struct noise {
    double variance;
    size_t freedom;
};

struct contrast {
    double difference; /* of the means: after less before */
    double weight;     /* the difference's variance, in units of one value's */
    struct noise noise;
};

/* Its noise is unknown if a value is 0. */
struct contrast pooled_contrast(struct sample before, struct sample after);

/* What these noises have in common. The more they differ, the less freedom it has. */
struct noise pooled_noise(const struct noise *noises, size_t count);

/* The least difference for which the next gives this p. Infinite if the noise is unknown. */
double pooled_least_difference(struct contrast contrast, struct noise shared, double p);

/* NaN where there is no noise to go by. With an unknown `shared`, this is Student's test. */
struct p_values pooled_test(struct contrast contrast, struct noise shared);
