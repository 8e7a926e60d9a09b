#include "analyzer/ranks/excesses.h"

#include "analyzer/base/each.h"

#include <math.h>

/* Less than a tenth of the largest difference explains nothing. */
enum { NOISE_DIVISOR = 10 };

struct sum {
    struct activity activity;
    double ns[2], count[2];
    bool estimated;
};

static guint activity_hash(const void *activity) {
    return g_direct_hash(((const struct activity *)activity)->name);
}

static gboolean activity_equal(const void *a, const void *b) {
    return memcmp(a, b, sizeof(struct activity)) == 0;
}

void comparison_add(struct comparison *comparison, int side, const struct activity *activity,
                    double ns, double count, bool estimated) {
    if (!comparison->sums)
        comparison->sums = g_hash_table_new_full(activity_hash, activity_equal, g_free, NULL);
    struct sum *sum = g_hash_table_lookup(comparison->sums, activity);
    if (!sum) {
        sum = g_memdup2(&(struct sum){.activity = *activity}, sizeof *sum);
        g_hash_table_add(comparison->sums, sum);
    }
    sum->ns[side] += ns;
    sum->count[side] += count;
    sum->estimated |= estimated;
}

static uint64_t mean_ns(const struct comparison *comparison, double sum_ns) {
    return (uint64_t)llround(MIN(sum_ns / comparison->weight, 1e18));
}

static uint64_t extra_ns(const struct excess *excess) {
    return excess->own_ns - excess->others_ns;
}

static int by_extra(const void *first, const void *second) {
    const struct excess *a = first, *b = second;
    return COMPARE(extra_ns(b), extra_ns(a)) ?: activity_compare(a->activity, b->activity);
}

/* Regions overlap each other and everything else, so only one is named: the innermost that holds
 * most of the largest one's difference. */
static const struct excess *telling_region(const struct excess *all, unsigned count) {
    const struct excess *largest = NULL, *best = NULL;
    for (const struct excess *excess = all; excess < all + count; excess++) {
        if (excess->activity.kind != ACTIVITY_REGION) continue;
        if (!largest) largest = best = excess;
        if (extra_ns(excess) > extra_ns(largest) / 3 * 2 &&
            g_str_has_prefix(excess->activity.name, best->activity.name))
            best = excess;
    }
    return best;
}

static void pick(const struct excess *all, unsigned length, struct excesses *picked) {
    uint64_t device_ns = 0, sampled_ns = 0;
    unsigned count = 0;
    for (; count < length && extra_ns(&all[count]) >= extra_ns(all) / NOISE_DIVISOR; count++) {
        if (all[count].activity.kind <= ACTIVITY_TRANSFER) device_ns += extra_ns(&all[count]);
        if (all[count].activity.kind >= ACTIVITY_FUNCTION) sampled_ns += extra_ns(&all[count]);
    }
    for (unsigned i = 0; i < count && picked->count < MAX_EXCESSES - 1; i++) {
        uint64_t kind = all[i].activity.kind;
        /* Waiting for the device is the effect of giving it more to do, and the samples tell what
         * the host's own code was. */
        uint64_t told_ns = kind == ACTIVITY_WAIT   ? device_ns
                           : kind == ACTIVITY_HOST ? sampled_ns
                                                   : 0;
        if (kind != ACTIVITY_REGION && told_ns <= extra_ns(&all[i]) / 2)
            picked->items[picked->count++] = all[i];
    }
    const struct excess *region = telling_region(all, count);
    if (region) picked->items[picked->count++] = *region;
}

void comparison_finish(struct comparison *comparison, struct delay *delay) {
    if (!comparison->sums) return;
    g_autoptr(GArray) excesses = g_array_new(false, false, sizeof(struct excess));
    FOR_EACH_VALUE (const struct sum, sum, comparison->sums) {
        struct excess excess = {sum->activity,
                                mean_ns(comparison, sum->ns[SIDE_OWN]),
                                mean_ns(comparison, sum->ns[SIDE_OTHERS]),
                                round(sum->count[SIDE_OWN] / comparison->weight * 1e3) / 1e3,
                                round(sum->count[SIDE_OTHERS] / comparison->weight * 1e3) / 1e3,
                                sum->estimated};
        if (excess.own_ns > excess.others_ns) g_array_append_val(excesses, excess);
    }
    g_array_sort(excesses, by_extra);
    pick((const struct excess *)excesses->data, excesses->len, &delay->did_more);
    delay->own_ns = mean_ns(comparison, comparison->work_ns[SIDE_OWN]);
    delay->others_ns = mean_ns(comparison, comparison->work_ns[SIDE_OTHERS]);
    g_hash_table_unref(comparison->sums);
}
