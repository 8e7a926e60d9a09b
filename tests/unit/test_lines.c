/* Which line names a row. */
#include "analyzer/base/each.h"
#include "analyzer/model/lines.h"
#include "analyzer/profile/labels.h"
#include "analyzer/profile/places.h"
#include "format/codec.h"
#include "tests/unit/explain_support.h"

static void launch(const char *name, const char *frames) {
    builder_run(b, builder_kernel_site(b, name, builder_stack(b, frames)), MS);
}

static const char *path_of(const char *name) {
    FOR_EACH (const struct row, row, profile->rows)
        if (strcmp(site_name(row->site), name) == 0)
            return place_of_path(profile, row->site->stack, NULL).brief;
    return NULL;
}

static void wait_at(const char *frames) {
    builder_call(
        b,
        builder_site(b, "clFinish",
                     (struct site_record){.op = OP_WAIT, .stack = builder_stack(b, frames)}),
        US, 0);
}

START_TEST(helpers_of_any_depth_give_way_and_so_does_the_rest_of_their_file) {
    begin();
    launch("a", "main app.c:1 > after bind.c:5 > after_list bind.c:6 > launch bind.c:7");
    launch("b", "main app.c:2 > after bind.c:5 > after_list bind.c:6 > launch bind.c:7");
    wait_at("main app.c:3 > finish bind.c:20");
    explain();
    ck_assert_str_eq(path_of("a"), "app.c:1");
    ck_assert_str_eq(path_of("b"), "app.c:2");
    ck_assert_str_eq(path_of("clFinish"), "app.c:3");
}

START_TEST(a_caller_that_merges_lines_does_not_take_their_place) {
    begin();
    for (int size = 1; size <= 3; size++) {
        launch(intern_printf("assemble%d", size), intern_printf("main a.c:1%d > run a.c:4", size));
        launch(intern_printf("solve%d", size), intern_printf("main a.c:1%d > run a.c:7", size));
    }
    explain();
    ck_assert_str_eq(path_of("assemble1"), "a.c:11 > a.c:4");
    ck_assert_str_eq(path_of("solve3"), "a.c:13 > a.c:7");
}

START_TEST(a_file_of_the_users_own_keeps_its_other_lines) {
    begin();
    launch("a", "main app.c:1 > step app.c:10 > launch app.c:20");
    launch("b", "main app.c:1 > step app.c:11 > launch app.c:20");
    wait_at("main app.c:1 > step app.c:12");
    explain();
    ck_assert_str_eq(path_of("a"), "app.c:10");
    ck_assert_str_eq(path_of("clFinish"), "app.c:12");
}

START_TEST(a_line_that_no_caller_improves_on_stays) {
    begin();
    launch("a", "main app.c:1 > run_all app.c:10");
    launch("b", "main app.c:1 > run_all app.c:10");
    explain();
    ck_assert_str_eq(path_of("a"), "app.c:10");
}

START_TEST(the_instances_of_a_template_are_one_line) {
    begin();
    launch("a", "main app.cpp:1 > submit<A> queue.hpp:7");
    launch("b", "main app.cpp:2 > submit<B> queue.hpp:7");
    explain();
    ck_assert_str_eq(path_of("b"), "app.cpp:2");
}

START_TEST(generated_code_gives_way_even_for_one_kernel) {
    begin();
    launch("a", "main app.py:1 > call <string>:3");
    explain();
    ck_assert_str_eq(path_of("a"), "app.py:1");
}

START_TEST(a_header_of_another_tree_gives_way_and_one_of_the_users_does_not) {
    const char *headers[] = {"/opt/sdk/include/sycl/queue.hpp",
                             "/home/app/build/../include/step.hpp"};
    for (uint32_t own = 0; own < 2; own++) {
        const struct frame *frames[] = {
            INTERN(struct frame, .file = intern_text("/home/app/src/main.cpp"), .line = 1),
            INTERN(struct frame, .file = intern_text(headers[own]), .line = 2)};
        g_autoptr(GPtrArray) sites = g_ptr_array_new();
        struct lines *lines = lines_new(sites);
        ck_assert_ptr_eq(stack_user_frame(lines_raise(lines, intern_stack(frames, 2, false))),
                         frames[own]);
        lines_free(lines);
    }
}

START_TEST(paths_to_one_line_are_named_by_the_callers_at_which_they_part) {
    begin();
    wait_at("main app.c:1 > a app.c:10 > sync app.c:20 > barrier app.c:30");
    builder_call(
        b,
        builder_site(b, "MPI_Barrier",
                     (struct site_record){
                         .op = OP_MPI,
                         .stack = builder_stack(
                             b, "main app.c:2 > b app.c:11 > sync app.c:20 > barrier app.c:30")}),
        US, 0);
    explain();
    ck_assert_str_eq(path_of("clFinish"), "app.c:10 > app.c:30");
    ck_assert_str_eq(path_of("MPI_Barrier"), "app.c:11 > app.c:30");
}

START_TEST(mangled_kernels_are_shown_readable_and_keep_their_label) {
    begin();
    launch("_ZTSZ4mainE4step", "main app.cpp:1");
    explain();
    const struct site *site = ((const struct row *)profile->rows->pdata[0])->site;
    ck_assert_str_eq(site_title(profile, site), "main::step");
    ck_assert_str_eq(site_label(profile, site), "_ZTSZ4mainE4step");
}

START_TEST(a_region_can_mark_the_iterations) {
    begin();
    uint32_t tick = kernel("tick"),
             region = BUILDER_ADD(b, REGION, region, .name = string_of("day"));
    for (int i = 1; i <= 72; i++) {
        builder_run(b, tick, MS);
        if (i % 24 == 0)
            BUILDER_ADD(b, REGION_SPAN, region_span, region, 1, b->now_ns - 24 * (MS + 100),
                        24 * (MS + 100));
    }
    builder_close(b, END_EXIT);
    profile = profile_read((char *[]){path, NULL}, &(struct options){.iteration = "day"}, NULL);
    unlink(path);
    ck_assert_uint_eq(explanation_of(profile)->phases.iterations, 3);
    ck_assert_uint_eq(explanation_of(profile)->phases.iteration_ns, 24 * (MS + 100));
}

START_TEST(a_build_on_another_thread_is_not_this_threads_own_code) {
    begin();
    uint32_t tick = kernel("tick"), first = b->thread;
    builder_run(b, tick, MS);
    b->thread = BUILDER_ADD(b, THREAD, thread, .name = string_of("builder"));
    builder_call(b, call("clBuildProgram", OP_BUILD), 50 * MS, 0);
    b->thread = first;
    b->now_ns += 2 * MS;
    builder_run(b, tick, MS);
    explain();
    const struct site_blame *blame = found->sites->pdata[0];
    ck_assert_uint_eq(blame->figures.idle_ns[CAUSE_BUILD], 50 * MS);
    ck_assert_uint_eq(blame->figures.idle_ns[CAUSE_OWN], 2 * MS);
}

SUITE_MAIN("lines", a_region_can_mark_the_iterations,
           a_build_on_another_thread_is_not_this_threads_own_code,
           helpers_of_any_depth_give_way_and_so_does_the_rest_of_their_file,
           a_caller_that_merges_lines_does_not_take_their_place,
           a_file_of_the_users_own_keeps_its_other_lines, a_line_that_no_caller_improves_on_stays,
           the_instances_of_a_template_are_one_line, generated_code_gives_way_even_for_one_kernel,
           a_header_of_another_tree_gives_way_and_one_of_the_users_does_not,
           paths_to_one_line_are_named_by_the_callers_at_which_they_part,
           mangled_kernels_are_shown_readable_and_keep_their_label)
