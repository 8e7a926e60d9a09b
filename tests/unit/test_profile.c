/* From traces to figures: exact sums, estimates, filters, labels, merging and stored profiles. */
#include "analyzer/json/document.h"
#include "analyzer/json/load.h"
#include "analyzer/json/store.h"
#include "analyzer/profile/group.h"
#include "analyzer/read/reduce.h"
#include "analyzer/read/run.h"
#include "tests/support/builder.h"
#include "tests/support/reports.h"
#include "tests/support/sample.h"
#include "tests/support/suite.h"

#define PATTERNS(...) ((char *[]){__VA_ARGS__, NULL})

static const char *sample(enum process_end end) {
    sample_write(scratch_path("sample"), 0, 0, end);
    return scratch_path("sample");
}

static struct figures sum_of(const char *path, unsigned set, struct options options) {
    g_autoptr(scoped_profile) profile = profile_of(path, &options);
    return rows_sum(profile->rows, set);
}

START_TEST(every_outcome_is_counted_and_only_valid_times_are_summed) {
    struct figures kernels = sum_of(sample(END_EXIT), ROWS_KERNELS, (struct options){0});
    ck_assert_uint_eq(kernels.count, 12 + 4 + 2 + 3);
    ck_assert_uint_eq(kernels.calls, kernels.count + 1);
    ck_assert(kernels.errors == 1 && kernels.invalid == 2 && kernels.failed == 1);
    ck_assert(kernels.untimed == 1 && kernels.unfinished == 3 && kernels.time.count == 14);
    ck_assert_uint_eq(kernels.time.sum_ns, 6015 + 18000 + 2010);
    ck_assert_uint_eq(kernels.estimated_ns, 3000);
    ck_assert_uint_eq(kernels.first_ns, 1000 + 3000);
}

START_TEST(untimed_launches_are_estimated_from_the_random_sample) {
    struct builder *b = builder_open(scratch_path("t"), NULL);
    uint32_t site = builder_kernel_site(b, "tick", 0);
    uint32_t other = BUILDER_ADD(b, THREAD, thread, .name = string_of("worker"));
    builder_run(b, site, 900000);
    for (uint64_t ns = 90; ns <= 110; ns += 10)
        BUILDER_ADD(b, COMMAND, command, site, 1, 1, COMMAND_SAMPLED, .enter_ns = b->now_ns,
                    .return_ns = b->now_ns, .stamps = {1, 1, 1, 1 + ns});
    for (int i = 0; i < 30; i++)
        BUILDER_ADD(b, COMMAND, command, site, i % 2 ? other : 1, 1, COMMAND_UNTIMED,
                    .enter_ns = b->now_ns, .return_ns = b->now_ns);
    builder_close(b, END_EXIT);
    struct figures sum = sum_of(scratch_path("t"), ROWS_KERNELS, (struct options){0});
    ck_assert_uint_eq(figures_total_ns(&sum), 900000 + 33 * 100);
    ck_assert_uint_eq(figures_margin_ns(&sum), 1803); /* 9.925 * 10 * sqrt(30 * (30 / 3 + 1)) */
    assert_says(output_of("text", scratch_path("t"), NULL), "tick (no stack) ~903 us +-1.80 us");
    assert_says(output_of("json", scratch_path("t"), NULL), "\"total_error_ns\": 1803");
    assert_says(output_of("csv", scratch_path("t"), NULL), ",34,30,0,0,903300,3000,1803,");
}

START_TEST(a_single_sample_borrows_the_spread_of_the_other_launches) {
    struct builder *b = builder_open(scratch_path("t"), NULL);
    uint32_t site = builder_kernel_site(b, "tick", 0);
    for (int i = 0; i < 100; i++) builder_run(b, site, i % 2 ? 90 : 110);
    for (int i = 0; i < 8; i++)
        BUILDER_ADD(b, COMMAND, command, site, 1, 1, i ? COMMAND_UNTIMED : COMMAND_SAMPLED,
                    .enter_ns = b->now_ns, .return_ns = b->now_ns, .stamps = {1, 1, 1, 101});
    builder_close(b, END_EXIT);
    struct figures sum = sum_of(scratch_path("t"), ROWS_KERNELS, (struct options){0});
    ck_assert_uint_eq(figures_total_ns(&sum), 10800);
    ck_assert_uint_eq(figures_margin_ns(&sum), 197); /* 2.626 * 10 * sqrt(7 * (7 / 1 + 1)) */
}

START_TEST(pending_rows_hold_until_something_replaces_them) {
    for (int step = 0; step < 4; step++) {
        struct builder *b = builder_open(scratch_path("t"), NULL);
        uint32_t site = builder_kernel_site(b, "tick", 0);
        for (uint64_t count = 1; count <= 2; count++) {
            BUILDER_ADD(b, PENDING, pending, site, 1, 1, .count = count);
            builder_checkpoint(b);
        }
        if (step == 1) builder_run(b, site, 10);
        if (step == 2) builder_checkpoint(b);
        if (step == 3) BUILDER_ADD(b, PENDING, pending, site, 1, 1, .count = 50);
        b->checkpoint.keeps_rows = 1;
        builder_close(b, END_NOT_YET);
        struct figures sum = sum_of(scratch_path("t"), ROWS_KERNELS, (struct options){0});
        ck_assert_uint_eq(sum.unfinished, step == 1 || step == 2 ? 0 : 2);
    }
}

START_TEST(filters_keep_what_matches) {
    const char *path = sample(END_EXIT);
    const struct {
        struct filters filters;
        uint64_t commands;
    } cases[] = {{{.kernels = PATTERNS("K?")}, 21},
                 {{.kernels = PATTERNS("K")}, 0},
                 {{.kernels = PATTERNS("KF [OP_MUL]")}, 10},
                 {{.buffers = PATTERNS("field")}, 7},
                 {{.buffers = PATTERNS("app.py:3"), .kernels = PATTERNS("x", "KF")}, 28},
                 {{.devices = PATTERNS("gpu")}, 28},
                 {{.devices = PATTERNS("1")}, 0},
                 {{.threads = PATTERNS("100")}, 28},
                 {{.threads = PATTERNS("worker")}, 0},
                 {{.from_ns = 70500, .to_ns = 70501}, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        uint64_t count =
            sum_of(path, ROWS_COMMANDS, (struct options){.filters = cases[i].filters}).count;
        ck_assert_msg(count == cases[i].commands, "case %zu keeps %d", i, (int)count);
    }
}

START_TEST(namesakes_are_labelled_by_option_then_caller_then_number) {
    assert_says(output_of("text", sample(END_EXIT), NULL), "KF [OP_MUL]");
    struct builder *b = builder_open(scratch_path("t"), NULL);
    const char *stacks[] = {"main a.py:1 > sum /usr/a.py:5 > run /usr/a.py:9",
                            "main a.py:2 > max /usr/a.py:6 > run /usr/a.py:9", "main a.py:3",
                            "main a.py:4", "main a.py:4"};
    for (size_t i = 0; i < G_N_ELEMENTS(stacks); i++) {
        uint32_t program = BUILDER_ADD(b, PROGRAM, program, .content_hash = 9 - i);
        struct site_record site = {.op = OP_KERNEL, .stack = builder_stack(b, stacks[i])};
        site.kernel = BUILDER_ADD(b, KERNEL, kernel, .program = program, .name = string_of("k"));
        builder_run(b, builder_site(b, "clEnqueueTask", site), 100 * (i + 1));
    }
    builder_close(b, END_EXIT);
    const char *text = output_of("text", scratch_path("t"), NULL);
    const char *rows[] = {"k [sum] main (a.py:1) > sum 100 ns",
                          "k [max] main (a.py:2) > max 200 ns", "k [a.py:3] main (a.py:3) 300 ns",
                          "k [#4] main (a.py:4) 400 ns", "k [#5] main (a.py:4) 500 ns"};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) assert_says(text, rows[i]);
}

START_TEST(only_a_hash_of_the_text_lends_a_program_its_source) {
    for (int is_linked = 0; is_linked < 2; is_linked++) {
        struct program program = {.options = intern_text(""),
                                  .origin = is_linked ? PROGRAM_LINKED : PROGRAM_SOURCE};
        const struct program *without = intern_program(&program);
        program.source = intern_text("kernel void k() {}");
        ck_assert_int_eq(intern_program(&program) != without, is_linked);
        ck_assert_ptr_eq(without->source, is_linked ? NULL : program.source);
    }
}

/* Reduces the files backwards, each in a profile of its own that goes through JSON text. */
static struct profile *reduce_apart(const GPtrArray *paths, const struct options *options,
                                    GError **error) {
    struct profile *merged = profile_new();
    for (guint i = paths->len; i--;) {
        g_autoptr(GPtrArray) one = g_ptr_array_new();
        g_ptr_array_add(one, paths->pdata[i]);
        g_autoptr(scoped_profile) part = reduce_files(one, options, error);
        json_auto_t *saved = profile_save(part);
        g_autofree char *text = json_dumps(saved, 0);
        json_auto_t *received = json_loads(text, 0, NULL);
        profile_merge(merged, profile_load(received, analyses, error));
    }
    return merged;
}

START_TEST(any_order_of_merging_gives_the_same_bytes) {
    enum { RANKS = 9 };
    for (uint32_t rank = 0; rank < RANKS; rank++)
        sample_write(scratch_path(intern_printf("trace.%u.bin", rank)), rank, RANKS, END_EXIT);
    sample_write(scratch_path("trace.0.bin.old"), 0, RANKS, END_EXIT);
    const char *folder = scratch_path("");
    struct options serial = {.jobs = 1}, parallel = {.jobs = 4};
    ck_assert_uint_eq(sum_of(folder, ROWS_COMMANDS, parallel).count, (uint64_t)RANKS * 28);
    ck_assert(output_of("text", folder, &serial) == output_of("text", folder, &parallel));
    ck_assert(output_of("json", folder, &serial) == output_of("json", folder, &parallel));

    g_autoptr(scoped_profile) apart = profile_read(
        PATTERNS((char *)folder), &(struct options){.jobs = 1, .cluster = {reduce_apart}}, NULL);
    json_auto_t *actual = profile_document(apart, &serial);
    json_auto_t *expected = run_document(PATTERNS((char *)folder), &serial, NULL);
    ck_assert(json_equal(actual, expected));
}

START_TEST(a_json_profile_gives_the_figures_of_its_trace) {
    const char *trace = sample(END_NOT_YET), *stored = scratch_path("profile.json");
    const char *document = output_of("json", trace, NULL);
    ck_assert(g_file_set_contents(stored, document, -1, NULL));
    ck_assert(output_of("json", stored, NULL) == document);
    struct options options[] = {
        {.all = TRUE}, {.filters.kernels = PATTERNS("KF")}, {.hidden = PATTERNS("step")}};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        ck_assert(output_of("csv", stored, &options[i]) == output_of("csv", trace, &options[i]));
    assert_says(output_of("text", stored, NULL), "blocked in clFinish 4.00 us");
    assert_says(refusal_of(stored, &(struct options){.filters.to_ns = 5}), "need a trace");

    g_autoptr(GString) edited = g_string_new(document);
    ck_assert(g_string_replace(edited, "\"stack\": ", "\"stack\": 99", 0));
    ck_assert(g_file_set_contents(stored, edited->str, -1, NULL));
    assert_says(refusal_of(stored, NULL), "not as clprof-report wrote it");
}

SUITE_MAIN("profile", every_outcome_is_counted_and_only_valid_times_are_summed,
           untimed_launches_are_estimated_from_the_random_sample,
           a_single_sample_borrows_the_spread_of_the_other_launches,
           pending_rows_hold_until_something_replaces_them, filters_keep_what_matches,
           namesakes_are_labelled_by_option_then_caller_then_number,
           only_a_hash_of_the_text_lends_a_program_its_source,
           any_order_of_merging_gives_the_same_bytes, a_json_profile_gives_the_figures_of_its_trace)
