/* The interval that `compare` allows for when it judges a sample of a site's launches. */
#include "analyzer/profile/figures.h"
#include "tests/support/suite.h"

#include <math.h>

enum { TRIALS = 2000, LAUNCHES = 3000 };

/* Every `period`th launch takes 21 us and the others 1 us, with some noise. */
static uint64_t duration_ns(GRand *source, int launch, int period) {
    return (launch % period ? 1000 : 21000) + g_rand_int_range(source, 0, 200);
}

/* Whether the interval of a sample holds the steady time of all launches. */
static bool is_covered(GRand *source, int period, double *margin) {
    struct figures all = {0}, sample = {0};
    for (int i = 0; i < LAUNCHES; i++) {
        uint64_t ns = duration_ns(source, i, period);
        total_add(&all.time, ns);
        if (g_rand_double(source) < 0.04)
            total_add(&sample.time, ns);
        else
            sample.estimated++;
    }
    double true_ns = (double)figures_steady_ns(&all);
    double margin_ns = (double)figures_steady_margin_ns(&sample);
    bool covered = fabs((double)figures_steady_ns(&sample) - true_ns) <= margin_ns;
    *margin = margin_ns / true_ns;
    total_clear(&all.time);
    total_clear(&sample.time);
    return covered;
}

/* Near a fifth of long launches, chance decides whether any of them are in the steady time. */
START_TEST(the_interval_covers_the_steady_time_of_two_kinds_of_launches) {
    g_autoptr(GRand) source = g_rand_new_with_seed(9);
    for (int period = 3; period <= 6; period++) {
        unsigned covered = 0;
        double margin;
        for (int trial = 0; trial < TRIALS; trial++) covered += is_covered(source, period, &margin);
        ck_assert_uint_ge(covered, TRIALS * 95 / 100);
    }
}
END_TEST

START_TEST(rare_long_launches_do_not_widen_it) {
    g_autoptr(GRand) source = g_rand_new_with_seed(9);
    double margin;
    ck_assert(is_covered(source, 50, &margin));
    ck_assert_double_lt(margin, 0.03);
}
END_TEST

SUITE_MAIN("steady", the_interval_covers_the_steady_time_of_two_kinds_of_launches,
           rare_long_launches_do_not_widen_it)
