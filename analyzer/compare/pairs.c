#include "analyzer/compare/pairs.h"

#include <math.h>

static const double TIGHT_WIDTH = 0.01, TIGHT_SHARE = 0.4;

void pairs_clear(struct pairs *pairs) {
    g_clear_pointer(&pairs->logs, g_array_unref);
}

guint pairs_count(const struct pairs *pairs) {
    return pairs->logs ? pairs->logs->len : 0;
}

void pairs_add(struct pairs *pairs, double before, double after) {
    if (!pairs->logs) pairs->logs = g_array_new(false, false, sizeof(double));
    double value = log(after / before);
    guint at = pairs->logs->len;
    while (at && g_array_index(pairs->logs, double, at - 1) > value) at--;
    g_array_insert_val(pairs->logs, at, value);
}

/* Whether a fair coin is refuted by so few heads: by the ratio of their likelihood under a coin of
 * uniformly random bias to that under a fair one. That ratio is a martingale, so by Ville's
 * inequality it ever reaches 1 / p with a chance of at most p. */
static bool is_too_few(double heads, double tosses, double p) {
    return tosses * M_LN2 + lgamma(heads + 1) + lgamma(tosses - heads + 1) - lgamma(tosses + 2) >=
           -log(p);
}

struct relative_change pairs_change(const struct pairs *pairs) {
    const double *logs = (const double *)pairs->logs->data;
    guint count = pairs->logs->len, outside = count / 2;
    double p = pairs->error_rate ?: PAIRS_ERROR_RATE;
    double estimate = expm1((logs[(count - 1) / 2] + logs[count / 2]) / 2);
    if (!is_too_few(0, count, p)) return (struct relative_change){estimate, -1, INFINITY};
    while (!is_too_few(outside, count, p)) outside--;
    return (struct relative_change){estimate, expm1(logs[outside]),
                                    expm1(logs[count - 1 - outside])};
}

bool pairs_are_enough(const struct pairs *pairs) {
    if (!pairs_count(pairs)) return false;
    struct relative_change change = pairs_change(pairs);
    return pairs_count(pairs) >= PAIRS_MAX ||
           log1p(change.high) - log1p(change.low) <=
               fmax(TIGHT_WIDTH, TIGHT_SHARE * fabs(log1p(change.estimate)));
}

bool change_is_decided(struct relative_change change, double threshold) {
    return stats_margin(change) <= threshold ||
           (change.estimate > threshold && change.low > threshold / 2) ||
           (change.estimate < -threshold && change.high < 0);
}
