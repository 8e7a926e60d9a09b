/* The mergeable total, and the figures that the analyzer takes from it. */
#include "analyzer/profile/estimate.h"
#include "tests/support/suite.h"

#include <errno.h>
#include <math.h>

enum { SEED = 77, MOST = 2000 };

static int by_value(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* From 1 ns to two hours, over a range that differs from one call to the next. */
static size_t any_durations(GRand *source, uint64_t durations[MOST]) {
    size_t count = g_rand_int_range(source, 1, MOST);
    double low = g_rand_double_range(source, 0, 30), spread = g_rand_double_range(source, 0, 13);
    for (size_t i = 0; i < count; i++)
        durations[i] = (uint64_t)exp2(low + spread * g_rand_double(source));
    return count;
}

static void assert_same(const struct total *a, const struct total *b) {
    ck_assert(a->count == b->count && a->sum_ns == b->sum_ns && a->min_ns == b->min_ns &&
              a->max_ns == b->max_ns && a->used == b->used);
    g_autofree struct total_bucket *left = total_buckets(a), *right = total_buckets(b);
    for (uint32_t i = 0; i < a->used; i++)
        if (left[i].index != right[i].index || left[i].count != right[i].count) ck_abort();
}

START_TEST(the_median_is_within_half_a_percent) {
    g_autoptr(GRand) source = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 300; round++) {
        uint64_t durations[MOST];
        size_t count = any_durations(source, durations);
        struct total total = {0};
        for (size_t i = 0; i < count; i++) total_add(&total, durations[i]);
        qsort(durations, count, sizeof *durations, by_value);
        uint64_t twice = durations[(count - 1) / 2] + durations[count / 2];
        double exact = (double)twice / 2;
        ck_assert_double_le(fabs((double)total_median_ns(&total) - exact), 0.005 * exact + 0.5);
        ck_assert(total.min_ns == durations[0] && total.max_ns == durations[count - 1]);
        total_clear(&total);
    }
}

START_TEST(parts_merge_and_unpack_to_the_whole) {
    g_autoptr(GRand) source = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 100; round++) {
        uint64_t durations[MOST];
        struct total whole = {0}, parts[3] = {0}, merged = {0}, unpacked = {0};
        for (size_t i = 0, count = any_durations(source, durations); i < count; i++) {
            total_add(&whole, durations[i]);
            total_add(&parts[g_rand_int_range(source, 0, 3)], durations[i]);
        }
        for (int k = 0; k < 3; k++) {
            uint8_t space[TRACE_MAX_LIST];
            struct site_total_record record = {0};
            ck_assert_int_eq(total_merge(&merged, &parts[2 - k]), 0);
            ck_assert_int_eq(total_pack(&parts[k], &record, space), 0);
            ck_assert_int_eq(total_unpack(&unpacked, &record), 0);
        }
        assert_same(&whole, &merged);
        assert_same(&whole, &unpacked);
        struct total *all[] = {&whole, &merged, &unpacked, &parts[0], &parts[1], &parts[2]};
        for (size_t i = 0; i < G_N_ELEMENTS(all); i++) total_clear(all[i]);
    }
}

START_TEST(a_histogram_with_more_than_its_count_adds_nothing) {
    struct total total = {0};
    struct site_total_record record = {.count = 2, .histogram = {(const uint8_t[]){5, 3}, 2}};
    ck_assert_int_eq(total_unpack(&total, &record), -EBADMSG);
    ck_assert_uint_eq(total.count, 0);
}

START_TEST(the_steady_time_ignores_the_first_launch_and_outliers) {
    struct figures figures = {.first_count = 1, .first_ns = 900000};
    const uint64_t durations[] = {900000, 100, 100, 100, 130, 130, 130, 5000, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(durations); i++) total_add(&figures.time, durations[i]);
    ck_assert_uint_eq(figures_steady_ns(&figures), 115);
    total_clear(&figures.time);
}

/* Durations in a pattern. With `early_odds` other than the later ones, the first third is also
 * slower. */
static unsigned covered_in_1000(uint32_t early_odds) {
    enum { ODDS = 32 };
    g_autoptr(GRand) source = g_rand_new_with_seed(SEED);
    unsigned covered = 0;
    for (int trial = 0; trial < 1000; trial++) {
        struct figures figures = {0};
        struct sample sample = {0};
        uint64_t true_ns = 0;
        for (int i = 0; i < 3000; i++) {
            uint32_t odds = i < 1000 ? early_odds : ODDS;
            uint64_t duration_ns = (i % 3 ? 1000 : 9000) + g_rand_int_range(source, 0, 500);
            if (odds != ODDS) duration_ns *= 5;
            true_ns += duration_ns;
            if (g_rand_double(source) * (odds + 1) < 1) {
                total_add(&figures.time, duration_ns);
                sample_add(&sample, duration_ns, odds);
            } else {
                figures.untimed++;
            }
        }
        sample_estimate(&sample, &figures, figures.untimed);
        covered += fabs((double)figures_total_ns(&figures) - (double)true_ns) <=
                   (double)figures_margin_ns(&figures);
        total_clear(&figures.time);
    }
    return covered;
}

/* An interval that never misses would be too wide to be of use. */
START_TEST(the_interval_covers_the_true_total_95_times_in_100) {
    unsigned covered = covered_in_1000(32);
    ck_assert_uint_ge(covered_in_1000(2), 950);
    ck_assert_uint_ge(covered, 950);
    ck_assert_uint_le(covered, 998);
}

SUITE_MAIN("total", the_median_is_within_half_a_percent, parts_merge_and_unpack_to_the_whole,
           a_histogram_with_more_than_its_count_adds_nothing,
           the_steady_time_ignores_the_first_launch_and_outliers,
           the_interval_covers_the_true_total_95_times_in_100)
