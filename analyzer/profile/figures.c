#include "analyzer/profile/figures.h"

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
    into->best_rate = MAX(into->best_rate, from->best_rate);
    into->floor_ns = least_known(into->floor_ns, from->floor_ns);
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

struct figure_text figures_total_text(const struct figures *figures) {
    if (!figures->time.count && !figures->estimated) return (struct figure_text){"-"};
    struct figure_text text =
        estimate_text(figures_total_ns(figures), figures_are_estimate(figures) || figures->invalid);
    if (figures->invalid) text.text[0] = '>';
    return text;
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

/* The mean that figures_steady_ns() takes, with its window moved by up to `shift` durations. */
static uint64_t middle_mean_ns(const struct figures *figures, int64_t shift) {
    g_autofree struct total_bucket *buckets = total_buckets(&figures->time);
    if (!buckets) return 0;
    uint64_t count = figures->time.count;
    if (figures->first_count && figures->first_count < count) {
        remove_first_launches(figures, buckets);
        count -= figures->first_count;
    }
    uint64_t skip = MIN((count + 4) / 5, (count - 1) / 2), kept = count - 2 * skip, left = kept;
    skip += (uint64_t)CLAMP(shift, -(int64_t)skip, (int64_t)skip);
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

uint64_t figures_steady_ns(const struct figures *figures) {
    return middle_mean_ns(figures, 0);
}

/* How many of n sampled durations lie below a given one varies with a deviation of at most half of
 * sqrt(n), whatever their distribution, and less when few were left out. */
uint64_t figures_steady_margin_ns(const struct figures *figures) {
    if (!figures->estimated) return 0;
    double timed = (double)figures->time.count, others = (double)figures->estimated;
    int64_t shift = (int64_t)ceil(sqrt(timed * others / (timed + others)));
    uint64_t steady_ns = figures_steady_ns(figures);
    return MAX(middle_mean_ns(figures, shift) - steady_ns,
               steady_ns - middle_mean_ns(figures, -shift));
}
