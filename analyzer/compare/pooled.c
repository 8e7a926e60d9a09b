#include "analyzer/compare/pooled.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

/* A few figures can agree by chance, so each lends only this much freedom, up to a limit. */
enum { FREEDOM_PER_FIGURE = 3, MAX_SHARED_FREEDOM = 60 };

/* Returns the mean of the logarithms, and adds their squared deviations to `squares`. */
static double log_mean(struct sample sample, double *squares) {
    double mean = 0;
    for (size_t i = 0; i < sample.count; i++) {
        double step = log(sample.values[i]) - mean;
        mean += step / (double)(i + 1);
        *squares += step * (log(sample.values[i]) - mean);
    }
    return mean;
}

struct contrast pooled_contrast(struct sample before, struct sample after) {
    double squares = 0;
    double from = log_mean(before, &squares);
    struct contrast contrast = {
        .difference = log_mean(after, &squares) - from,
        .weight = 1 / (double)before.count + 1 / (double)after.count,
    };
    size_t freedom = before.count + after.count - 2;
    if (freedom > 0 && isfinite(squares))
        contrast.noise = (struct noise){squares / (double)freedom, freedom};
    return contrast;
}

/* How the logarithm of a measured variance strays from that of the true one. */
struct stray {
    double mean, variance;
};

/* These are the digamma and trigamma functions, which are the derivatives of lgamma(). */
static struct stray stray_of(size_t freedom) {
    double half = (double)freedom / 2;
    double step = half / 1000;
    double below = lgamma(half - step);
    double above = lgamma(half + step);
    return (struct stray){(above - below) / (2 * step) - log(half),
                          (above - 2 * lgamma(half) + below) / (step * step)};
}

struct noise pooled_noise(const struct noise *noises, size_t count) {
    size_t used = 0;
    double mean = 0, squares = 0, by_chance = 0;
    for (size_t i = 0; i < count; i++) {
        if (noises[i].freedom == 0 || noises[i].variance <= 0) continue;
        struct stray stray = stray_of(noises[i].freedom);
        double value = log(noises[i].variance) - stray.mean;
        double step = value - mean;
        mean += step / (double)++used;
        squares += step * (value - mean);
        by_chance += stray.variance;
    }
    if (used < 2) return (struct noise){0, 0};

    double true_spread = squares / (double)(used - 1) - by_chance / (double)used;
    size_t freedom = MIN(FREEDOM_PER_FIGURE * (used - 1), MAX_SHARED_FREEDOM);
    while (freedom > 0 && stray_of(freedom).variance < true_spread) freedom--;
    return (struct noise){freedom ? exp(mean + stray_of(freedom).mean) : 0, freedom};
}

/* P(-t < T < t) with the sign of t: the finite series of Abramowitz and Stegun, 26.7.3 and 4. */
static double student_central(double t, size_t freedom) {
    double angle = atan(t / sqrt((double)freedom));
    double cosine = cos(angle);
    bool odd = freedom % 2;
    double term = odd ? cosine : 1;
    double sum = 0;
    for (size_t power = odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

struct p_values pooled_test(struct contrast contrast, struct noise shared) {
    struct noise own = contrast.noise;
    size_t freedom = own.freedom + shared.freedom;
    double squares = own.variance * (double)own.freedom + shared.variance * (double)shared.freedom;
    if (own.freedom == 0 || squares <= 0) return (struct p_values){NAN, NAN};
    double t = contrast.difference / sqrt(contrast.weight * squares / (double)freedom);
    double central = CLAMP(student_central(t, freedom), -1, 1);
    return (struct p_values){(1 - central) / 2, (1 + central) / 2};
}

double pooled_least_difference(struct contrast contrast, struct noise shared, double p) {
    if (contrast.noise.freedom == 0) return INFINITY;
    double low = 0, high = 64;
    for (int step = 0; step < 24; step++) {
        contrast.difference = (low + high) / 2;
        *(pooled_test(contrast, shared).larger > p ? &low : &high) = contrast.difference;
    }
    return low;
}
