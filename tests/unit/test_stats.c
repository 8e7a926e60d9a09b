#include "analyzer/compare/stats.h"
#include "tests/support/suite.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

static int by_value(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Values are small whole numbers in half of the rounds, so that there are zeros and ties. */
START_TEST(the_change_is_that_of_all_pairs_sorted) {
    enum { MOST = 30 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 500; round++) {
        double values[2][MOST], ratios[MOST * MOST];
        size_t before = g_rand_int_range(random, 1, MOST),
               after = g_rand_int_range(random, 1, MOST), pairs = before * after;
        for (size_t i = 0; i < MOST; i++)
            for (int side = 0; side < 2; side++)
                values[side][i] = round % 2 ? g_rand_int_range(random, 0, 4)
                                            : exp(g_rand_double_range(random, 0, 30));
        for (size_t i = 0; i < pairs; i++) {
            double from = values[0][i / after], to = values[1][i % after];
            ratios[i] = to == from ? 1 : to / from;
        }
        qsort(ratios, pairs, sizeof *ratios, by_value);
        struct relative_change change = stats_change((struct sample){values[0], before},
                                                     (struct sample){values[1], after}, 100);
        ck_assert(change.estimate == (ratios[(pairs - 1) / 2] + ratios[pairs / 2]) / 2 - 1);
        ck_assert(change.low == ratios[0] - 1 && change.high == ratios[pairs - 1] - 1);
    }
}
END_TEST

START_TEST(z_is_the_normal_quantile) {
    ck_assert_double_eq_tol(stats_z(0.025), 1.959964, 1e-5);
    ck_assert_double_eq_tol(stats_z(0.0005), 3.290527, 1e-5);
}
END_TEST

SUITE_MAIN("stats", the_change_is_that_of_all_pairs_sorted, z_is_the_normal_quantile)
