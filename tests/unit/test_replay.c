#include "analyzer/compare/pairs.h"
#include "preload/capture/variables.h"
#include "replay/elements.h"
#include "tests/support/suite.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* A machine that drifts, stalls at times, and favours whichever launch comes second. */
static struct relative_change measure(GRand *random, double factor, bool stops_at_any_difference,
                                      guint *count) {
    struct pairs pairs = {0};
    struct relative_change change;
    double level = 1e6;
    do {
        double times[2];
        for (int turn = 0, side = g_rand_boolean(random); turn < 2; turn++, side = !side) {
            level *= exp(g_rand_double_range(random, -0.03, 0.03));
            times[side] = level * (turn ? 0.97 : 1) * (g_rand_double(random) < 0.1 ? 4 : 1);
        }
        pairs_add(&pairs, times[0], times[1] * factor);
        change = pairs_change(&pairs);
    } while (
        pairs_count(&pairs) < 400 &&
        !(stops_at_any_difference ? change.low > 0 || change.high < 0 : pairs_are_enough(&pairs)));
    *count = pairs_count(&pairs);
    pairs_clear(&pairs);
    return change;
}

START_TEST(looking_after_every_pair_keeps_the_error_rate) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint alarms = 0, count;
    for (int trial = 0; trial < 400; trial++) {
        struct relative_change change = measure(random, 1, true, &count);
        alarms += change.low > 0 || change.high < 0;
    }
    ck_assert_uint_le(alarms, 4);
}
END_TEST

START_TEST(a_change_is_found_and_a_large_one_sooner) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    guint small, large;
    struct relative_change change = measure(random, 1.05, false, &small);
    ck_assert(change.low > 0 && change.low <= 1.05 - 1 && change.high >= 1.05 - 1);
    change = measure(random, 0.25, false, &large);
    ck_assert(change.low <= -0.75 && change.high >= -0.75 && change.high < -0.5);
    ck_assert_uint_lt(large, small);
}
END_TEST

/* 2^n / (n + 1) first reaches 200 at n = 12. */
START_TEST(an_interval_needs_twelve_pairs) {
    struct pairs pairs = {0};
    for (int i = 1; i <= 11; i++) pairs_add(&pairs, 100, 100 + i);
    ck_assert(isinf(pairs_change(&pairs).high) && !pairs_are_enough(&pairs));
    pairs_add(&pairs, 100, 90);
    ck_assert_double_eq_tol(pairs_change(&pairs).low, -0.1, 1e-9);
    ck_assert_double_eq_tol(pairs_change(&pairs).high, 0.11, 1e-9);
    pairs_clear(&pairs);
}
END_TEST

#define DIFFERENCE(type, expected, found, tolerance)                                               \
    elements_compare(element_of_type(type), (const char *)(expected), (const char *)(found),       \
                     G_N_ELEMENTS(expected), tolerance)

START_TEST(floats_compare_exactly_or_within_a_tolerance) {
    float expected[] = {100, 0, NAN, INFINITY, 100}, found[] = {100, -0.0F, -NAN, INFINITY, 101};
    ck_assert_uint_eq(DIFFERENCE("float*", expected, found, 0).count, 3);
    struct difference difference = DIFFERENCE("float4 *", expected, found, 0.005);
    ck_assert(difference.count == 1 && difference.first == 4);
    ck_assert_double_eq_tol(difference.largest, 0.01, 1e-9);
    found[1] = 0.5F;
    float distances[] = {1, FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX},
          wrong[] = {2, FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX};
    ck_assert_uint_eq(DIFFERENCE("float", distances, wrong, 0.5).count, 1);
    ck_assert_uint_eq(DIFFERENCE("float", expected, found, 0.011).count, 0);
    found[0] = NAN;
    ck_assert_uint_eq(DIFFERENCE("float", expected, found, 1).count, 1);
}
END_TEST

START_TEST(only_floats_get_a_tolerance_and_padding_is_passed_over) {
    int expected[] = {1000000, -2, 3, 4}, found[] = {1000001, -2, 3, 5};
    ck_assert_uint_eq(DIFFERENCE("int*", expected, found, 0.5).count, 2);
    ck_assert_uint_eq(DIFFERENCE("int3*", expected, found, 0).count, 1);
    ck_assert_str_eq(element_text(element_of_type("int"), (char *)expected, 1), "-2");
    ck_assert_str_eq(element_text(element_of_type("half"), (char *)&(uint16_t){0xc100}, 0), "-2.5");
    ck_assert_ptr_null(element_of_type("interval*").name);
    ck_assert_ptr_null(element_of_type("Float3*").name);
}
END_TEST

START_TEST(program_scope_variables_are_found) {
    static const char *const cases[][3] = {
        {"global int calls;", "", "calls"},
        {"/* a; */ volatile __global struct s table[3] = {0};", "", "table"},
        {"void f(void) { static global uint seed = 1; }", "", "seed"},
        {"#define A \\\n  (\nint n, m;", "-cl-std=CL2.0", "n"},
        {"int n;", "", NULL},
        {"CONSTANT float t[] = {1, 2};", "-cl-std=CL2.0", NULL},
        {"constant int a = 1, b = 2; const sampler_t s = 3; global const int c = 4;",
         "-cl-std=CL3.0", NULL},
        {"typedef struct { global int *p; int q; } s, *t; struct u; enum e { A = 1, B };",
         "-cl-std=CL2.0", NULL},
        {"// global int a;\n#define G global int b;\nfloat f(global int *x, int y);",
         "-cl-std=CL2.0", NULL},
        {"kernel void k(global int *x) { printf(\"}\\\"}\"); global int *p = x; }", "-cl-std=CL2.0",
         NULL},
        {"/* global int", "", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        char *name = variable_in(cases[i][0], cases[i][1]);
        ck_assert_pstr_eq(name, cases[i][2]);
        free(name);
    }
}
END_TEST

SUITE_MAIN("replay", looking_after_every_pair_keeps_the_error_rate,
           a_change_is_found_and_a_large_one_sooner, an_interval_needs_twelve_pairs,
           floats_compare_exactly_or_within_a_tolerance,
           only_floats_get_a_tolerance_and_padding_is_passed_over,
           program_scope_variables_are_found)
