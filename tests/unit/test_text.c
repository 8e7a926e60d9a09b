/* What the text report says, and how it shows figures and names. */
#include "analyzer/base/terminal.h"
#include "analyzer/base/text.h"
#include "analyzer/symbols/demangle.h"
#include "tests/support/builder.h"
#include "tests/support/reports.h"
#include "tests/support/sample.h"
#include "tests/support/suite.h"

static const char *text_of(struct builder *builder, const struct options *options) {
    builder_close(builder, END_EXIT);
    return output_of("text", scratch_path("t"), options);
}

START_TEST(units_suit_the_size) {
    const char *actual = intern_printf(
        "%s|%s|%s|%s|%s|%s|%s|%s|%s|%s", DURATION(999), DURATION(9996), DURATION(999600),
        DURATION(UINT64_C(7200000000000)), BYTES(2304000), COUNT(1000002), SHARE(3, 1000),
        SHARE(1, 100000), SHARE(0, 0), RATE(12100, 1000));
    ck_assert_str_eq(actual,
                     "999 ns|10.0 us|1.00 ms|7200 s|2.30 MB|1,000,002|0.3%|<0.1%|-|12.1 GB/s");
}

START_TEST(symbols_are_made_readable) {
    const char *cases[][2] = {
        {"_ZN2cv3addERKNS_11_InputArrayES2_", "cv::add"},
        {"_ZN12_GLOBAL__N_14stepEv.isra.0", "step"},
        {"_Z3runIiEvT_", "run<int>"},
        {"_ZNSt6vectorISt4pairIiiESaIS1_EE5clearEv", "std::vector<...>::clear"},
        {"_ZN4GridlsEi", "Grid::operator<<"},
        {"__ocean_MOD_step", "ocean::step"},
        {"ocean_mp_step_", "ocean::step"},
        {"pthread_once@GLIBC_2.2.5", "pthread_once"},
        {"solve.cold", "solve"},
        {"f", "f"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ck_assert_str_eq(symbol_readable(cases[i][0]), cases[i][1]);
}

START_TEST(any_name_stays_text_and_fits_the_line) {
    g_autofree char *long_name = g_strnfill(3000, 'x');
    const char *names[] = {
        "\x1b[2Jclear\r\n",
        "bad\xff",
        "=1+1",
        "a;b \"c\"",
        (const char[]){(char)0xe2, (char)0x80, (char)0xae, 0},
        "核核核核核核核核核核核核核核核核核核核核核核核核核核核核核核核核核核核核核核核核",
        long_name};
    struct builder *b = builder_open(scratch_path("t"), NULL);
    uint32_t stack =
        builder_stack(b, intern_printf("%s %s:1 > \x1b]0;t\a a.c:2", long_name, long_name));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        builder_run(b, builder_kernel_site(b, names[i], stack), 1000);
    const char *text = text_of(b, NULL), *csv = output_of("csv", scratch_path("t"), NULL);
    assert_says(text, "\\x1b[2Jclear\\x0d\\x0a");
    assert_says(text, "\\u202e");
    assert_says(csv, "kernel,'=1+1,");
    assert_says(csv, "kernel,\"a;b \"\"c\"\"\",");
    const char *outputs[] = {text, csv, output_of("json", scratch_path("t"), NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++)
        ck_assert(g_utf8_validate(outputs[i], -1, NULL) && !strpbrk(outputs[i], "\x1b\r\a"));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) ck_assert_uint_le(text_width(*line), USUAL_COLUMNS);
}

START_TEST(a_killed_run_shows_what_was_pending_and_blocked) {
    sample_write(scratch_path("t"), 0, 0, END_NOT_YET);
    const char *text = output_of("text", scratch_path("t"), NULL);
    assert_says(text, "28 commands, 1 untimed, 3 unfinished, 1 failed, 2 with invalid times");
    assert_says(text, "did not end in order");
    assert_says(text, "app 3 pending KF [OP_ADD] 5.00 us step (app.py:5)");
    assert_says(text, "app blocked in clFinish 4.00 us main (app.py:3)");
    assert_says(text, "The last 5.00 us are past CLPROF_MAX_SIZE");
    assert_says(text, "leaks unknown");
}

START_TEST(ranks_that_are_stuck_alike_share_a_row) {
    for (uint32_t rank = 0; rank < 5; rank++)
        sample_write(scratch_path(intern_printf("%u", rank)), rank, 5,
                     rank == 3 ? END_EXIT : END_NOT_YET);
    const char *text = output_of("text", scratch_path(""), NULL);
    assert_says(text, "did not end in order in rank 0 and 3 more");
    assert_says(text, "ranks 0-4 app 15 pending");
    assert_says(text, "ranks 0-2,4 app blocked in clFinish");
}

START_TEST(the_tables_hold_the_samples_figures) {
    sample_write(scratch_path("t"), 0, 0, END_EXIT);
    const char *text = output_of("text", scratch_path("t"), NULL);
    assert_says(text, "step (app.py:5) > add 20.3 us 45% 17 read, KF [OP_ADD] 12.3 us 27% 6 read "
                      "8.03 us 18% 11 KF [OP_ADD]");
    assert_says(text, "field read 6 24.6 kB 12.3 us 2.00 GB/s 2.00 GB/s 2.00 GB/s");
    assert_says(text, "clSetKernelArg 9 1 450 ns 50 ns");
    assert_says(text, "KF [OP_ADD] 1 70.0 us main (app.py:3) -D T=int -D OP_ADD");
    assert_says(text, "main (app.py:3) field 1 4.10 kB 4.10 kB 4.10 kB in 1");
    assert_says(text, "app.py:9 > step:5 > add 17 20.3 us 20.3 us");
    assert_says(text, "No debug symbols for libgone.so.1");
    text = output_of("text", scratch_path("t"), &(struct options){.bottom_up = TRUE});
    assert_says(text, "* write 1 4.10 us 4.10 us 4.10 us main (app.py:3) 1");
}

START_TEST(paused_and_blocked_time_is_stated) {
    struct builder *b = builder_open(scratch_path("t"), NULL);
    const uint32_t states[] = {TIMELINE_PAUSED, TIMELINE_ON, TIMELINE_BLOCKED, TIMELINE_PAUSED};
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++, b->now_ns += 1000000)
        BUILDER_ADD(b, TIMELINE, timeline, b->now_ns, states[i]);
    const char *text = text_of(b, NULL);
    assert_says(text, "paused for 2.00 ms");
    assert_says(text, "blocked for 1.00 ms");
}

START_TEST(overloads_do_not_look_alike) {
    struct builder *b = builder_open(scratch_path("t"), NULL);
    const char *names[] = {"_Z3addPf", "_Z3addPd", "add", "_Z3mulPf"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        builder_run(b, builder_kernel_site(b, names[i], builder_stack(b, "main m.c:7")), 100 - i);
    assert_says(text_of(b, NULL), "add (_Z3addPf), add (_Z3addPd), add, mul");
}

START_TEST(a_first_screen_that_overflows_says_so) {
    for (uint32_t rank = 0; rank < 5; rank++)
        sample_write(scratch_path(intern_printf("%u", rank)), rank, 5, END_NOT_YET);
    g_setenv("COLUMNS", "60", TRUE);
    const char *text = output_of("text", scratch_path(""), &(struct options){.brief = TRUE});
    assert_says(text, "... and more than one screen holds.");
}

START_TEST(a_launch_helper_gives_way_to_its_callers) {
    struct builder *b = builder_open(scratch_path("t"), NULL);
    builder_run(b, builder_kernel_site(b, "a", builder_stack(b, "main m.c:7 > go m.c:2")), 700);
    builder_run(b, builder_kernel_site(b, "b", builder_stack(b, "main m.c:8 > go m.c:2")), 200);
    builder_run(
        b,
        builder_kernel_site(b, "c", builder_stack(b, "main m.c:9 > f m.c:3 > f m.c:3 > f m.c:4")),
        100);
    const char *text = text_of(b, NULL);
    assert_says(text,
                "main (m.c:7) > go 700 ns 70% 1 a main (m.c:8) > go 200 ns 20% 1 b f (m.c:4) 100");
    assert_says(text, "m.c:9 > f:3 (x2) > f:4 > * c 1 100 ns");
    text = output_of("text", scratch_path("t"), &(struct options){.top = 1, .sort = SORT_NAME});
    assert_says(
        text,
        "a main (m.c:7) > go 700 ns 70% 1 700 ns 1024 / auto ... and 2 more; --all shows them.");
}

START_TEST(buffers_from_one_helper_are_told_apart_by_its_callers) {
    struct builder *b = builder_open(scratch_path("t"), NULL);
    const char *stacks[] = {"main m.c:7 > make m.c:2", "main m.c:8 > make m.c:2"};
    for (size_t i = 0; i < G_N_ELEMENTS(stacks); i++) {
        struct site_record site = {.op = OP_READ, .stack = builder_stack(b, stacks[i])};
        site.buffer = BUILDER_ADD(b, BUFFER, buffer, .stack = site.stack);
        b->bytes = 100 << i;
        builder_run(b, builder_site(b, "clEnqueueReadBuffer", site), 100);
    }
    assert_says(text_of(b, NULL), "m.c:7 read 1 100 B");
    struct options options = {.filters.buffers = (char *[]){"m.c:8", NULL}};
    assert_says(output_of("text", scratch_path("t"), &options), "1 of 2 commands match");
}

static void launch_late_and_wait(struct builder *b, uint32_t site) {
    builder_enqueue(b, site, 1000000, 1000);
    builder_call(b, builder_site(b, "clFinish", (struct site_record){.op = OP_WAIT}), 1001000, 0);
}

START_TEST(a_cost_of_over_a_tenth_names_the_setting) {
    for (uint64_t events_ns = 80000; events_ns <= 120000; events_ns += 40000) {
        struct builder *b = builder_open(scratch_path("t"), NULL);
        launch_late_and_wait(b, builder_kernel_site(b, "tick", 0));
        b->checkpoint.overhead_ns = 200;
        b->checkpoint.events_ns = events_ns;
        const char *text = text_of(b, NULL);
        assert_says(text, "an estimated 200 ns");
        ck_assert((strstr(text, "CLPROF_OVERHEAD") != NULL) == (events_ns == 120000));
    }
}

START_TEST(where_the_profiling_flag_is_the_cost_no_budget_is_offered) {
    struct builder *b = builder_open(scratch_path("t"), NULL);
    uint32_t device = BUILDER_ADD(b, DEVICE, device, .platform = string_of("rusticl"));
    uint32_t kernel = BUILDER_ADD(b, KERNEL, kernel, .name = string_of("tick"));
    struct site_record site = {.op = OP_KERNEL, .device = device, .kernel = kernel};
    launch_late_and_wait(b, builder_site(b, "launch", site));
    b->checkpoint.events_ns = 800000;
    const char *text = text_of(b, NULL);
    assert_says(text, "The profiling flag is the cost: CLPROF_DEVICE=0 avoids it");
    ck_assert_ptr_null(strstr(text, "CLPROF_OVERHEAD=5"));
}

SUITE_MAIN("text", where_the_profiling_flag_is_the_cost_no_budget_is_offered, units_suit_the_size,
           symbols_are_made_readable, any_name_stays_text_and_fits_the_line,
           a_killed_run_shows_what_was_pending_and_blocked, ranks_that_are_stuck_alike_share_a_row,
           the_tables_hold_the_samples_figures, paused_and_blocked_time_is_stated,
           overloads_do_not_look_alike, a_first_screen_that_overflows_says_so,
           a_launch_helper_gives_way_to_its_callers,
           buffers_from_one_helper_are_told_apart_by_its_callers,
           a_cost_of_over_a_tenth_names_the_setting)
