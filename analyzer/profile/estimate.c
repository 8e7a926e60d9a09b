#include "analyzer/profile/estimate.h"

#include <math.h>

/* Student's t for a two-sided 99% interval; past the table, the start of its series in 1/n. It
 * assumes normal durations. Real ones are skewed, and need this much to be covered in 95% of runs.
 */
static double student_t(uint64_t degrees) {
    static const double small[] = {63.657, 63.657, 9.925, 5.841, 4.604, 4.032};
    double n = (double)degrees;
    return degrees < G_N_ELEMENTS(small) ? small[degrees] : 2.576 + 4.91 / n + 11 / (n * n);
}

/* A single duration says nothing of the spread, so that is taken to be as large as the mean. */
static double variance_of(const struct total *sample, double mean_ns) {
    if (sample->count < 2) return mean_ns * mean_ns;
    if (sample->min_ns == sample->max_ns) return 0;
    g_autofree struct total_bucket *buckets = total_buckets(sample);
    double squares = 0;
    for (uint32_t i = 0; buckets && i < sample->used; i++) {
        double distance = (double)total_bucket_ns(sample, buckets[i].index) - mean_ns;
        squares += (double)buckets[i].count * distance * distance;
    }
    return squares / (double)(sample->count - 1);
}

/* For U untimed launches and a sample of n, the error of the sum has variance U s² (U/n + 1): the
 * error of the mean, and the launches' own spread. Each row takes its part of that. */
void figures_estimate(struct figures *figures, const struct total *sample, uint64_t site_untimed) {
    if (!sample->count) return;
    double n = (double)sample->count, mean_ns = (double)sample->sum_ns / n;
    double t = student_t(sample->count - 1);
    double squared = t * t * (double)figures->untimed * variance_of(sample, mean_ns) *
                     ((double)site_untimed / n + 1);
    figures->estimated = figures->untimed;
    figures->estimated_ns =
        ((unsigned __int128)figures->untimed * sample->sum_ns + sample->count / 2) / sample->count;
    figures->margin_squared = (unsigned __int128)fmin(squared, 0x1p120);
}

/* The launches picked at random are a fair sample. The others, mostly the first, are the next best
 * thing. A site's threads share one sample. */
void estimate_untimed(struct profile *profile, const struct trace *trace,
                      const struct total *samples) {
    const GPtrArray *rows = profile->rows;
    if (!rows_sum(rows, ROWS_COMMANDS).untimed) return;
    struct profile *timed = profile_new(), *sampled = profile_new();
    for (uint32_t id = 0; id < trace->site_count; id++)
        if (samples[id].count)
            figures_merge(&profile_row(sampled, trace->sites[id].site, NULL)->figures,
                          &(struct figures){.time = samples[id]});
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = rows->pdata[i];
        figures_merge(&profile_row(timed, row->site, NULL)->figures, &row->figures);
    }
    for (guint i = 0; i < rows->len; i++) {
        struct row *row = rows->pdata[i];
        if (!row->figures.untimed) continue;
        const struct figures *all = &profile_row(timed, row->site, NULL)->figures;
        const struct total *sample = &profile_row(sampled, row->site, NULL)->figures.time;
        figures_estimate(&row->figures, sample->count ? sample : &all->time, all->untimed);
    }
    profile_free(timed);
    profile_free(sampled);
}
