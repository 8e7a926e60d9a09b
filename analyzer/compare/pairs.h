/* The change between two things that are measured in turns, in random order within each pair.
 *
 * It is the median of the pairs' ratios. Its interval is a confidence sequence: it holds for all
 * numbers of pairs at once, so one may look after each and stop on any condition. If the two are
 * equal, the random order makes each pair a fair coin, whatever the machine does meanwhile. */
#pragma once

#include "analyzer/compare/stats.h"

#include <glib.h>
#include <stdbool.h>

/* The usual chance that the interval ever misses the true median. */
#define PAIRS_ERROR_RATE 0.005

enum { PAIRS_MAX = 20000 };

/* All zero is empty. */
struct pairs {
    GArray *logs;      /* of the ratios, rising */
    double error_rate; /* 0 for the usual one */
};

void pairs_clear(struct pairs *pairs);
guint pairs_count(const struct pairs *pairs);

/* Both are positive. */
void pairs_add(struct pairs *pairs, double before, double after);

/* Needs a pair. With too few, the interval is from -1 to infinity. */
struct relative_change pairs_change(const struct pairs *pairs);

/* A stopping rule: the interval is at most 1% wide, or two fifths of the change. */
bool pairs_are_enough(const struct pairs *pairs);

/* Enough for a verdict: the interval is within the threshold of its middle, or the change is past
 * the threshold and clear of 0. */
bool change_is_decided(struct relative_change change, double threshold);

/* The gate's stopping rule: that, and a change within the threshold has all its interval there. */
static inline bool change_is_final(struct relative_change change, double threshold) {
    return change_is_decided(change, threshold) &&
           (change.estimate > threshold || change.high <= threshold);
}
