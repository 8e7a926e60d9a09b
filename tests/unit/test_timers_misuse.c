/* Ends that do not match their begins, and settings that change in between. */
#include "tests/unit/timers_support.h"

static int lines(const char *text) {
    int count = 0;
    for (; *text; text++) count += *text == '\n';
    return count;
}

START_TEST(an_end_with_no_begin_warns_once) {
    warnings();
    errno = EDOM;
    for (int i = 0; i < 3; i++) play("+a -typo\n +b -b -a");
    ck_assert_int_eq(errno, EDOM);
    ck_assert_str_eq(tree(), "a:3 a/b:3");
    ck_assert_str_eq(
        warnings(),
        "clprof: region \"typo\\x0a\" ended but was not open on this thread; ignored\n");
    ck_assert_int_eq(engine->end("a", 1), -1);
}

START_TEST(crossed_ends_give_both_regions_their_time) {
    warnings();
    for (int i = 0; i < 2; i++) {
        play("+top +a +b -a");
        sleep_ms(3);
        play("-b +later -later -top");
    }
    ck_assert_str_eq(tree(), "top:2 top/a:2 top/a/b:2 top/later:2");
    ck_assert_at_least_ms(region("b").total_ns, 6);
    ck_assert_at_least_ms(region("b").min_ns, 3);
    ck_assert_uint_le(region("a").total_ns + 6 * MS, region("top").total_ns + SLACK_NS);
    ck_assert_str_eq(warnings(), "clprof: region \"a\" ended while \"b\" was still open inside it; "
                                 "later regions are placed outside \"b\"\n");
}

START_TEST(a_forgotten_end_does_not_adopt_later_regions) {
    warnings();
    for (int i = 0; i < 100; i++) play("+a +forgotten -a +next -next");
    ck_assert_str_eq(tree(), "a:100 a/forgotten:100 next:100");
    ck_assert_uint_le(region("forgotten").total_ns, region("a").total_ns + SLACK_NS);
    ck_assert_int_eq(lines(warnings()), 1);
}

START_TEST(changes_and_ends_count_while_disabled) {
    warnings();
    clprof_begin("before");
    clprof_disable();
    play("+before -before");
    ck_assert_str_eq(tree(), "before:0+");
    play("-before +during");
    clprof_set_prefix("p:");
    clprof_enable();
    play("+during -during -during");
    ck_assert_str_eq(tree(), "before:1 p:during:1");
    ck_assert_str_eq(warnings(), "");
}

START_TEST(the_prefix_may_change_inside_a_region) {
    warnings();
    clprof_begin("a");
    clprof_set_prefix("p:");
    clprof_begin("b");
    clprof_set_prefix("q:");
    play("-b -a");
    ck_assert_str_eq(tree(), "a:1 a/p:b:1");
    ck_assert_str_eq(warnings(), "");
}

START_TEST(warnings_stop_after_a_hundred) {
    warnings();
    for (int i = 0; i < 1000; i++) clprof_end_n((const char *)&i, sizeof i);
    ck_assert_int_eq(lines(warnings()), 100);
    ck_assert_ptr_nonnull(strstr(warnings(), "further warnings are not shown\n"));
}

START_TEST(null_is_the_empty_name) {
    for (int i = 0; i < 3; i++) visit(NULL, 0);
    clprof_begin_handle(NULL);
    ck_assert_uint_eq(region("").count, 3);
}

START_TEST(end_all_leaves_nothing_behind) {
    play("+a +a +b");
    clprof_disable();
    clprof_begin("c");
    clprof_enable();
    engine->end_all();
    visit("c", 0);
    ck_assert_str_eq(tree(), "a:2 a/b:1 c:1");
}

/* Whatever the order of calls, each begin is counted once, and no row contradicts itself. */
START_TEST(random_calls_keep_the_figures_consistent) {
    warnings();
    unsigned seed = 7;
    uint64_t begins[5] = {0};
    for (int i = 0; i < 50000; i++) {
        int choice = rand_r(&seed), which = choice % 5, action = choice / 5 % 9;
        char name[] = {(char)('a' + which), '\0'};
        if (action < 4) begins[which]++;
        (action == 0 ? clprof_begin_excluded : action < 4 ? clprof_begin : clprof_end)(name);
    }
    engine->end_all();
    struct engine_snapshot *snapshot = engine->snapshot();
    for (size_t i = 0; i < snapshot->threads[0].row_count; i++) {
        const struct engine_row *row = &snapshot->threads[0].rows[i];
        ck_assert(!row->running && row->recursions < row->count);
        ck_assert_uint_le(row->min_ns * (row->count - row->recursions), row->total_ns + SLACK_NS);
        ck_assert_uint_le(row->total_ns, (row->max_ns + 1) * (row->count - row->recursions));
        begins[row->name[0] - 'a'] -= row->count;
    }
    for (int i = 0; i < 5; i++) ck_assert_uint_eq(begins[i], 0);
    free(snapshot);
}

SUITE_MAIN("timers misuse", an_end_with_no_begin_warns_once,
           crossed_ends_give_both_regions_their_time, a_forgotten_end_does_not_adopt_later_regions,
           changes_and_ends_count_while_disabled, the_prefix_may_change_inside_a_region,
           warnings_stop_after_a_hundred, null_is_the_empty_name, end_all_leaves_nothing_behind,
           random_calls_keep_the_figures_consistent)
