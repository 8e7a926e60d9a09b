#include "analyzer/profile/estimate.h"

#include "analyzer/base/each.h"
#include "analyzer/profile/group.h"

#include <math.h>

/* A sample of fewer says little about the spread, and so many other launches say enough. */
enum { FEW_SAMPLED = 8, MANY_TIMED = 30 };

static void add_moments(struct moments *into, struct moments part, double factor) {
    into->weight += factor * part.weight;
    into->distance += factor * part.distance;
    into->squared += factor * part.squared;
}

/* `squares`: of the durations' distances from their own mean. */
static void add(struct sample *sample, uint64_t count, double mean_ns, double squares,
                uint32_t odds) {
    if (!sample->count) sample->origin_ns = mean_ns;
    double n = (double)count, distance = mean_ns - sample->origin_ns, weight = MAX(odds, 1);
    struct moments part = {n, n * distance, n * distance * distance + squares};
    sample->count += count;
    add_moments(&sample->by_odds, part, weight);
    add_moments(&sample->by_squared_odds, part, weight * weight);
}

void sample_add(struct sample *sample, uint64_t duration_ns, uint32_t odds) {
    add(sample, 1, (double)duration_ns, 0, odds);
}

void sample_add_total(struct sample *sample, const struct total *durations, uint32_t odds) {
    if (!durations->count) return;
    double mean_ns = (double)durations->sum_ns / (double)durations->count, squares = 0;
    g_autofree struct total_bucket *buckets = total_buckets(durations);
    for (uint32_t i = 0; buckets && i < durations->used; i++) {
        double distance = (double)total_bucket_ns(durations, buckets[i].index) - mean_ns;
        squares += (double)buckets[i].count * distance * distance;
    }
    add(sample, durations->count, mean_ns, squares, odds);
}

/* Student's t for a two-sided 99% interval; past the table, the start of its series in 1/n. It
 * assumes normal durations. Real ones are skewed, and need this much to be covered in 95% of runs.
 */
static double student_t(uint64_t degrees) {
    static const double small[] = {63.657, 63.657, 9.925, 5.841, 4.604, 4.032};
    double n = (double)degrees;
    return degrees < G_N_ELEMENTS(small) ? small[degrees] : 2.576 + 4.91 / n + 11 / (n * n);
}

/* About the point `shift` from the origin. A single duration says nothing of the spread, so that is
 * taken to be as large as the mean. */
static double variance(const struct sample *sample, const struct moments *sums, double shift) {
    if (sample->count < 2) return sample->origin_ns * sample->origin_ns;
    double n = (double)sample->count;
    double about = (sums->squared - 2 * shift * sums->distance) / sums->weight + shift * shift;
    return fmax(about, 0) * n / (n - 1);
}

/* Unequal odds make a sample count for less. */
static double effective_count(const struct sample *sample) {
    return sample->by_odds.weight * sample->by_odds.weight / sample->by_squared_odds.weight;
}

/* `each`: the variance that one of the row's untimed commands adds. */
static unsigned __int128 margin_squared(const struct figures *figures, uint64_t degrees,
                                        double each) {
    double t = student_t(degrees);
    return (unsigned __int128)fmin(t * t * (double)figures->untimed * each, 0x1p120);
}

/* For U untimed launches, the error of the sum has variance U s² (U/n + 1): the error of the mean,
 * and the launches' own spread. Each row takes its part of that. */
void sample_estimate(const struct sample *sample, struct figures *figures, uint64_t site_untimed) {
    if (!sample->count) return;
    const struct moments *once = &sample->by_odds, *twice = &sample->by_squared_odds;
    double untimed = (double)figures->untimed, shift = once->distance / once->weight;
    double n = effective_count(sample);
    double each =
        variance(sample, twice, shift) * (double)site_untimed / n + variance(sample, once, shift);
    figures->estimated = figures->untimed;
    figures->estimated_ns = (uint64_t)fmin(round(untimed * (sample->origin_ns + shift)), 0x1p63);
    figures->margin_squared = margin_squared(figures, llround(n) - 1, each);
}

/* The same margin with the spread of all timed launches about the sample's mean, if that is less.
 */
static void borrow_spread(const struct sample *sample, const struct figures *site,
                          struct figures *figures) {
    if (sample->count >= FEW_SAMPLED || site->time.count < MANY_TIMED) return;
    struct sample all = {0};
    sample_add_total(&all, &site->time, 1);
    double mean_ns = (double)figures->estimated_ns / (double)figures->untimed;
    double each = variance(&all, &all.by_odds, mean_ns - all.origin_ns) *
                  ((double)site->untimed / effective_count(sample) + 1);
    figures->margin_squared =
        MIN(figures->margin_squared, margin_squared(figures, all.count - 1, each));
}

struct sample *sample_of(GHashTable *samples, const struct site *site) {
    struct sample *sample = g_hash_table_lookup(samples, site);
    if (!sample) g_hash_table_insert(samples, (void *)site, sample = g_new0(struct sample, 1));
    return sample;
}

/* A site's threads share one sample. Where none was picked at random, the other timed launches,
 * mostly the first, are the next best thing. */
void estimate_untimed(struct profile *profile, GHashTable *samples) {
    const GPtrArray *rows = profile->rows;
    if (!rows_sum(rows, ROWS_COMMANDS).untimed) return;
    struct profile *timed = profile_new();
    FOR_EACH (const struct row, row, rows)
        figures_merge(&profile_row(timed, row->site, NULL)->figures, &row->figures);
    FOR_EACH (struct row, row, rows) {
        if (!row->figures.untimed) continue;
        const struct figures *all = &profile_row(timed, row->site, NULL)->figures;
        struct sample *sample = sample_of(samples, row->site);
        if (!sample->count) sample_add_total(sample, &all->time, 1);
        sample_estimate(sample, &row->figures, all->untimed);
        borrow_spread(sample, all, &row->figures);
    }
    profile_free(timed);
}

GHashTable *untimed_means(const struct profile *profile) {
    GHashTable *means = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct row, row, profile->rows)
        if (row->figures.estimated)
            g_hash_table_insert(
                means, (void *)row->site,
                GSIZE_TO_POINTER(row->figures.estimated_ns / row->figures.estimated));
    return means;
}
