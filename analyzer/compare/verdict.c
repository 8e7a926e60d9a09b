#include "analyzer/compare/verdict.h"

#include "analyzer/compare/pairs.h"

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

static void allow_for_error(struct relative_change *change, double error) {
    if (error == 0) return;
    change->low = (1 + change->low) * fmax(ROUNDING, 1 - error) - 1;
    change->high = (1 + change->high) * (1 + error) - 1;
}

struct evidence verdict_weigh(const struct sample samples[SIDES], const double error[SIDES],
                              bool counted) {
    struct evidence evidence = {
        .samples = {samples[BASE], samples[NEW]},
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
    *change = stats_change(samples[BASE], samples[NEW], 1.96);
    allow_for_error(change, evidence.error);
    if (change->low == change->high) change->low = change->high = NAN;
    if (evidence.exact || !verdict_can_test(samples[BASE].count, samples[NEW].count))
        return evidence;
    evidence.p = stats_mann_whitney(samples[BASE], samples[NEW]);
    if (!counted) evidence.contrast = pooled_contrast(samples[BASE], samples[NEW]);
    return evidence;
}

double verdict_error_rate(struct standard standard) {
    return FAMILY_LEVEL / standard.tests;
}

static double margin_at(const struct evidence *evidence, double level) {
    return stats_margin(
        stats_change(evidence->samples[BASE], evidence->samples[NEW], stats_z(level)));
}

/* The least slowdown that convincing() accepts by any of its ways. With too few runs for that, what
 * a t test would. */
static double detectable_by_runs(const struct evidence *evidence, struct standard standard) {
    double level = FAMILY_LEVEL / standard.tests;
    if (isnan(evidence->p.larger))
        return expm1(pooled_least_difference(
            pooled_contrast(evidence->samples[BASE], evidence->samples[NEW]), standard.shared,
            level));
    double by_t = expm1(pooled_least_difference(evidence->contrast, standard.shared, level));
    double clear = margin_at(evidence, CLEAR_FAMILY_LEVEL / standard.tests);
    return fmin(fmin(fmax(by_t, margin_at(evidence, WEAKEST_LEVEL)), margin_at(evidence, level)),
                fmax(clear, CLEAR_CHANGE * standard.threshold));
}

void verdict_take_change(struct evidence *evidence, struct relative_change change,
                         double threshold) {
    allow_for_error(&change, evidence->error);
    evidence->change = change;
    evidence->detectable = stats_margin(change);
    evidence->is_decided = change_is_decided(change, threshold);
    evidence->p = evidence->p_t = (struct p_values){NAN, NAN};
}

static void settle_in_turns(struct evidence *evidence, struct standard standard) {
    struct pairs pairs = {.error_rate = verdict_error_rate(standard)};
    for (size_t run = 0; run < standard.turns; run++) {
        double base = evidence->by_run[BASE][run], new = evidence->by_run[NEW][run];
        if (!isnan(base) && !isnan(new)) pairs_add(&pairs, fmax(base, 1), fmax(new, 1));
    }
    verdict_take_change(evidence,
                        pairs_count(&pairs) ? pairs_change(&pairs)
                                            : (struct relative_change){NAN, -1, INFINITY},
                        standard.threshold);
    pairs_clear(&pairs);
}

void verdict_settle(struct evidence *evidence, struct standard standard) {
    evidence->source = standard.turns ? BY_RUNS_IN_TURNS : BY_RUNS;
    evidence->is_decided = true;
    if (!evidence->samples[BASE].count || !evidence->samples[NEW].count) {
        evidence->detectable = NAN;
    } else if (evidence->exact) {
        evidence->detectable = 0;
    } else if (standard.turns) {
        settle_in_turns(evidence, standard);
    } else {
        evidence->p_t = pooled_test(evidence->contrast, standard.shared);
        evidence->detectable =
            (1 + detectable_by_runs(evidence, standard)) * (1 + evidence->error) - 1;
        evidence->is_decided = evidence->detectable <= standard.threshold + ROUNDING;
    }
}

static bool convincing(const struct evidence *evidence, struct standard standard) {
    if (evidence->exact) return true;
    bool rose = evidence->change.estimate > 0;
    if (evidence->source != BY_RUNS)
        return rose ? evidence->change.low > 0 : evidence->change.high < 0;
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
    double least_p = stats_least_p(evidence->samples[BASE].count, evidence->samples[NEW].count);
    return p <= fmax(level / standard.tests, least_p) * (1 + ROUNDING);
}

enum verdict verdict_of(const struct evidence *evidence, struct standard standard) {
    if (evidence->samples[BASE].count == 0 || evidence->samples[NEW].count == 0)
        return VERDICT_UNSURE;
    double ratio = 1 + evidence->change.estimate;
    double limit = standard.threshold + ROUNDING;
    if (ratio > 1 + limit) {
        bool beyond_error = ratio * (1 - evidence->error) > 1 + limit;
        return beyond_error && convincing(evidence, standard) ? VERDICT_REGRESSED : VERDICT_UNSURE;
    }
    if (ratio * (1 + evidence->error) < 1 - limit && convincing(evidence, standard))
        return VERDICT_IMPROVED;
    return evidence->is_decided || evidence->source == BY_RUNS ? VERDICT_SAME : VERDICT_UNSURE;
}
