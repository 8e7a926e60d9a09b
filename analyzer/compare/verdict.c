#include "analyzer/compare/verdict.h"

#include <math.h>

/* The chance that noise alone passes any of a comparison's U tests, or any of its t tests. */
static const double FAMILY_LEVEL = 0.005;

/* False alarms lie just past the threshold. For a change well past it, the U test gets a level at
 * which one disturbed run in ten cannot hide the change. */
static const double CLEAR_CHANGE = 1.5; /* times the threshold */
static const double CLEAR_FAMILY_LEVEL = 0.02;

/* There is a test when "every new run is slower than every old one" is at most this likely. */
static const double WEAKEST_LEVEL = 0.01;

/* Keeps rounding from deciding a figure that stands exactly at a limit. */
static const double ROUNDING = 1e-9;

const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_REGRESSED] = "regressed", [VERDICT_UNSURE] = "unsure",     [VERDICT_ADDED] = "added",
    [VERDICT_REMOVED] = "removed",     [VERDICT_IMPROVED] = "improved", [VERDICT_SAME] = "same",
};

bool verdict_can_test(size_t base_runs, size_t new_runs) {
    return stats_least_p(base_runs, new_runs) <= WEAKEST_LEVEL;
}

size_t verdict_good_runs(double tests) {
    double level = fmin(WEAKEST_LEVEL, CLEAR_FAMILY_LEVEL / tests);
    size_t runs = 1;
    while (stats_least_p(runs, runs) > level) runs++;
    return runs;
}

struct evidence verdict_weigh(const struct sample samples[SIDES], const double error[SIDES],
                              bool counted) {
    struct evidence evidence = {
        .runs = {samples[BASE].count, samples[NEW].count},
        .median = {NAN, NAN},
        .change = {NAN, NAN, NAN},
        .error = hypot(error[BASE], error[NEW]),
        .estimated = {error[BASE] > 0, error[NEW] > 0},
        .counted = counted,
        .p = {NAN, NAN},
        .p_t = {NAN, NAN},
    };
    for (enum side side = BASE; side < SIDES; side++) {
        if (samples[side].count == 0) continue;
        struct range range = stats_range(samples[side]);
        evidence.median[side] = range.median;
        if (side == BASE) evidence.exact = counted && range.min == range.max;
    }
    if (samples[BASE].count == 0 || samples[NEW].count == 0) return evidence;

    struct relative_change *change = &evidence.change;
    *change = stats_change(samples[BASE], samples[NEW]);
    if (evidence.error > 0) {
        change->low = (1 + change->low) * fmax(ROUNDING, 1 - evidence.error) - 1;
        change->high = (1 + change->high) * (1 + evidence.error) - 1;
    }
    if (change->low == change->high) change->low = change->high = NAN;
    if (evidence.exact || !verdict_can_test(samples[BASE].count, samples[NEW].count))
        return evidence;
    evidence.p = stats_mann_whitney(samples[BASE], samples[NEW]);
    if (!counted) evidence.contrast = pooled_contrast(samples[BASE], samples[NEW]);
    evidence.p_t = pooled_test(evidence.contrast, (struct noise){0, 0});
    return evidence;
}

static bool convincing(const struct evidence *evidence, struct standard standard) {
    if (evidence->exact) return true;
    bool rose = evidence->change.estimate > 0;
    double p = rose ? evidence->p.larger : evidence->p.smaller;
    double p_t = rose ? evidence->p_t.larger : evidence->p_t.smaller;
    /* With too few runs the threshold alone judges times. It does not judge a count that is known
     * to vary, nor what only a few of many runs have. */
    if (isnan(p)) return !standard.enough_runs && !evidence->counted;
    /* The t test is the keener, but trusts in even noise, so the ranks must bear it out. */
    if (p_t <= FAMILY_LEVEL / standard.tests && p <= WEAKEST_LEVEL) return true;
    bool clear = fabs(evidence->change.estimate) > CLEAR_CHANGE * standard.threshold;
    double level = clear ? CLEAR_FAMILY_LEVEL : FAMILY_LEVEL;
    /* Bonferroni's correction, down to the strongest evidence that these runs can give. */
    double least_p = stats_least_p(evidence->runs[BASE], evidence->runs[NEW]);
    return p <= fmax(level / standard.tests, least_p) * (1 + ROUNDING);
}

enum verdict verdict_of(const struct evidence *evidence, struct standard standard) {
    if (evidence->runs[BASE] == 0 || evidence->runs[NEW] == 0) return VERDICT_UNSURE;
    double ratio = 1 + evidence->change.estimate;
    double limit = standard.threshold + ROUNDING;
    if (ratio > 1 + limit) {
        bool beyond_error = ratio * (1 - evidence->error) > 1 + limit;
        return beyond_error && convincing(evidence, standard) ? VERDICT_REGRESSED : VERDICT_UNSURE;
    }
    if (ratio * (1 + evidence->error) < 1 - limit && convincing(evidence, standard))
        return VERDICT_IMPROVED;
    return VERDICT_SAME;
}
