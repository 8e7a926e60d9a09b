#include "analyzer/compare/stats.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int by_value(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double *sorted_copy(struct sample sample) {
    double *sorted = g_memdup2(sample.values, sample.count * sizeof(double));
    qsort(sorted, sample.count, sizeof(double), by_value);
    return sorted;
}

struct range stats_range(struct sample sample) {
    size_t n = sample.count;
    g_autofree double *sorted = sorted_copy(sample);
    return (struct range){sorted[0], (sorted[(n - 1) / 2] + sorted[n / 2]) / 2, sorted[n - 1]};
}

/* Ranks count from 1 and are doubled, so that the mean rank of tied values is a whole number. */
struct ranking {
    size_t *ranks; /* of all values, rising */
    size_t count, after_count;
    size_t after_sum;
    double ties; /* the sum of t^3 - t over groups of t equal values */
};

static struct ranking rank(struct sample before, struct sample after) {
    struct pooled {
        double value; /* first, for by_value() */
        size_t is_after;
    };
    size_t count = before.count + after.count;
    g_autofree struct pooled *pool = g_new(struct pooled, count);
    for (size_t i = 0; i < count; i++) {
        pool[i] = i < before.count ? (struct pooled){before.values[i], 0}
                                   : (struct pooled){after.values[i - before.count], 1};
    }
    qsort(pool, count, sizeof *pool, by_value);

    struct ranking ranking = {g_new0(size_t, count), count, after.count, 0, 0};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && pool[end].value == pool[first].value) end++;
        for (size_t i = first; i < end; i++) {
            ranking.ranks[i] = first + 1 + end;
            ranking.after_sum += pool[i].is_after * ranking.ranks[i];
        }
        double tied = (double)(end - first);
        ranking.ties += tied * tied * tied - tied;
    }
    return ranking;
}

/* Counts, for every rank sum, the ways to pick as many ranks as `after` has. */
static struct p_values exact_p(const struct ranking *ranking) {
    size_t picks = ranking->after_count;
    size_t width = 2 * ranking->count * picks + 1;
    double *ways = g_new0(double, (picks + 1) * width);
    ways[0] = 1;
    for (size_t i = 0; i < ranking->count; i++) {
        size_t step = ranking->ranks[i];
        for (size_t picked = MIN(i + 1, picks); picked > 0; picked--) {
            for (size_t sum = step; sum <= step * picked; sum++)
                ways[picked * width + sum] += ways[(picked - 1) * width + sum - step];
        }
    }
    double all = 0;
    struct p_values tails = {0, 0};
    for (size_t sum = 0; sum < width; sum++) {
        double these = ways[picks * width + sum];
        all += these;
        if (sum >= ranking->after_sum) tails.larger += these;
        if (sum <= ranking->after_sum) tails.smaller += these;
    }
    g_free(ways);
    return (struct p_values){tails.larger / all, tails.smaller / all};
}

static struct p_values normal_p(const struct ranking *ranking) {
    double all = (double)ranking->count;
    double after = (double)ranking->after_count;
    double variance = after * (all - after) / 12 * (all + 1 - ranking->ties / (all * (all - 1)));
    if (variance <= 0) return (struct p_values){1, 1};
    double excess = ((double)ranking->after_sum - after * (all + 1)) / 2;
    double scale = sqrt(2 * variance);
    return (struct p_values){erfc((excess - 0.5) / scale) / 2, erfc((-excess - 0.5) / scale) / 2};
}

struct p_values stats_mann_whitney(struct sample before, struct sample after) {
    struct ranking ranking = rank(before, after);
    struct p_values p = ranking.count <= STATS_MAX_EXACT ? exact_p(&ranking) : normal_p(&ranking);
    g_free(ranking.ranks);
    return p;
}

double stats_least_p(size_t before, size_t after) {
    double p = 1;
    for (size_t i = 1; i <= after; i++) p *= (double)i / (double)(before + i);
    return p;
}

static double ratio_of(double from, double to) {
    return to == from ? 1 : to / from;
}

/* The ratio of this rank, from 0, among those of all pairs from two rising samples. Each step
 * halves the range that it can lie in, and counts the ratios below in one pass over both. */
static double ratio_at(struct sample before, struct sample after, size_t rank) {
    const double *from = before.values, *to = after.values;
    double low = ratio_of(from[before.count - 1], to[0]),
           high = ratio_of(from[0], to[after.count - 1]);
    while (low < high) {
        double middle = isinf(high) ? 2 * low + 1 : low + (high - low) / 2, below = low,
               above = high;
        if (middle >= high) middle = low;
        size_t count = 0;
        for (size_t i = 0, end = 0; i < before.count; i++, count += end) {
            while (end < after.count && ratio_of(from[i], to[end]) <= middle) end++;
            if (end) below = fmax(below, ratio_of(from[i], to[end - 1]));
            if (end < after.count) above = fmin(above, ratio_of(from[i], to[end]));
        }
        if (count > rank)
            high = below;
        else
            low = above;
    }
    return low;
}

/* The interval holds the changes that a U test at this z would not reject. */
struct relative_change stats_change(struct sample before, struct sample after, double z) {
    g_autofree double *from = sorted_copy(before), *to = sorted_copy(after);
    before.values = from;
    after.values = to;
    size_t pairs = before.count * after.count;
    double deviation = sqrt((double)pairs * (double)(before.count + after.count + 1) / 12);
    size_t outside = (size_t)fmax(0, floor((double)pairs / 2 - z * deviation - 0.5));
    double middle = ratio_at(before, after, pairs / 2);
    if (pairs % 2 == 0) middle = (middle + ratio_at(before, after, pairs / 2 - 1)) / 2;
    return (struct relative_change){middle - 1, ratio_at(before, after, outside) - 1,
                                    ratio_at(before, after, pairs - 1 - outside) - 1};
}

double stats_margin(struct relative_change change) {
    if (change.low == change.high) return 0;
    double middle = 1 + change.estimate,
           margin = fmax(middle / (1 + change.low), (1 + change.high) / middle) - 1;
    return isnan(margin) ? INFINITY : margin;
}

double stats_z(double p) {
    double low = 0, high = 40;
    for (int step = 0; step < 40; step++) {
        double z = (low + high) / 2;
        *(erfc(z / M_SQRT2) / 2 > p ? &low : &high) = z;
    }
    return high;
}
