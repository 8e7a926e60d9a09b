/* Arithmetic on a row's figures, and the estimate of what was not timed. */
#include "analyzer/profile/profile.h"

#include <math.h>

static uint64_t least_known(uint64_t a, uint64_t b) {
    return a && (!b || a < b) ? a : b;
}

static void add_sums(struct figures *into, const struct figures *from) {
#define X(name) into->name += from->name;
    FIGURE_SUMS(X)
#undef X
    into->margin_squared += from->margin_squared;
    into->order = least_known(into->order, from->order);
    into->min_rate = least_known(into->min_rate, from->min_rate);
    into->max_rate = MAX(into->max_rate, from->max_rate);
}

void figures_merge(struct figures *into, const struct figures *from) {
    add_sums(into, from);
    if (total_merge(&into->time, &from->time) < 0) g_error("out of memory");
}

void figures_add(struct figures *into, const struct figures *from) {
    add_sums(into, from);
    struct total plain = from->time;
    plain.capacity = 0;
    total_merge(&into->time, &plain);
}

uint64_t figures_mean_ns(const struct figures *figures) {
    uint64_t count = figures->time.count + figures->estimated;
    return count ? (figures_total_ns(figures) + count / 2) / count : 0;
}

static uint64_t rounded(double value) {
    return value < 0x1p63 ? (uint64_t)(value + 0.5) : INT64_MAX;
}

void figures_note_rate(struct figures *figures, uint64_t bytes, uint64_t duration_ns) {
    if (!duration_ns) return;
    uint64_t rate = rounded((double)bytes * 1e9 / (double)duration_ns);
    figures->min_rate = least_known(figures->min_rate, rate);
    figures->max_rate = MAX(figures->max_rate, rate);
}

uint64_t figures_margin_ns(const struct figures *figures) {
    return rounded(sqrt((double)figures->margin_squared));
}

/* Only the sum of the first launches is known, so they leave the buckets nearest their mean. */
static void remove_first_launches(const struct figures *figures, struct total_bucket *buckets) {
    uint64_t first_ns = figures->first_ns / figures->first_count, left = figures->first_count;
    uint32_t used = figures->time.used, above = 0;
    while (above < used && total_bucket_ns(&figures->time, buckets[above].index) < first_ns)
        above++;
    for (uint32_t below = above; left && (below || above < used);) {
        bool down = above == used ||
                    (below && first_ns - total_bucket_ns(&figures->time, buckets[below - 1].index) <
                                  total_bucket_ns(&figures->time, buckets[above].index) - first_ns);
        struct total_bucket *bucket = down ? &buckets[--below] : &buckets[above++];
        uint64_t taken = MIN(left, bucket->count);
        bucket->count -= taken;
        left -= taken;
    }
}

uint64_t figures_steady_ns(const struct figures *figures) {
    g_autofree struct total_bucket *buckets = total_buckets(&figures->time);
    if (!buckets) return 0;
    uint64_t count = figures->time.count;
    if (figures->first_count && figures->first_count < count) {
        remove_first_launches(figures, buckets);
        count -= figures->first_count;
    }
    uint64_t skip = MIN((count + 4) / 5, (count - 1) / 2), kept = count - 2 * skip, left = kept;
    double sum_ns = 0;
    for (uint32_t i = 0; i < figures->time.used; i++) {
        uint64_t skipped = MIN(skip, buckets[i].count);
        uint64_t taken = MIN(left, buckets[i].count - skipped);
        skip -= skipped;
        left -= taken;
        sum_ns += (double)taken * (double)total_bucket_ns(&figures->time, buckets[i].index);
    }
    return kept ? rounded(sum_ns / (double)kept) : 0;
}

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
