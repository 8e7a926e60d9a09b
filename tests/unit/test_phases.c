/* Start-up, the repeating phase and teardown. */
#include "analyzer/report/tables.h"
#include "format/codec.h"
#include "tests/unit/explain_support.h"

static const char *steady_state(void) {
    struct table *table = steady_state_table(&(struct report){profile, &(struct options){0}, NULL});
    const char *text = intern_text(table->detail + strlen(": "));
    table_free(table);
    return text;
}

START_TEST(phases_are_told_apart) {
    begin();
    uint32_t load = kernel("load"), step = kernel("step"), plane = kernel("plane");
    uint32_t residual = kernel("residual");
    for (int i = 0; i < 500; i++) builder_run(b, load, 100 * US - 100);
    for (int i = 0; i < 100; i++) {
        builder_run(b, step, 4 * MS);
        builder_enqueue(b, plane, i ? 100 : 200 * MS + 100, 2 * MS);
        b->now_ns += i ? 2 * MS : 202 * MS;
        builder_run(b, plane, 2 * MS);
        if (i % 10 == 5)
            builder_run(b, residual, 2 * MS - 400);
        else
            b->now_ns += 2 * MS - 300;
    }
    b->now_ns += 70 * MS;
    explain();
    ck_assert_uint_eq(found->phases.iterations, 99); /* the first one compiles */
    ck_assert_uint_eq(found->phases.iteration_ns, 10 * MS);
    ck_assert_uint_eq(found->phases.startup_ns, 260 * MS + 100);
    ck_assert_uint_eq(found->phases.teardown_ns, 72 * MS - 300);
    ck_assert_str_eq(steady_state(), "99 iterations of 3 commands, 10.0 ms each, device 82% busy");
}

START_TEST(swapping_two_buffers_does_not_double_the_iteration) {
    begin();
    uint32_t step = kernel("step"), stack = builder_stack(b, "main app.c:2"), reads[2];
    for (int i = 0; i < 2; i++) {
        uint32_t buffer = BUILDER_ADD(b, BUFFER, buffer, .name = string_of(i ? "old" : "new"));
        reads[i] =
            builder_site(b, "clEnqueueReadBuffer",
                         (struct site_record){.op = OP_READ, .stack = stack, .buffer = buffer});
    }
    for (int i = 0; i < 60; i++) {
        builder_run(b, reads[i % 2], 1 * MS - 100);
        builder_run(b, step, 2 * MS - 100);
    }
    explain();
    ck_assert_uint_eq(found->phases.iterations, 60);
    ck_assert_uint_eq(found->phases.iteration_ns, 3 * MS);
}

START_TEST(a_run_with_no_repeating_phase_has_no_steady_state) {
    begin();
    for (int i = 0; i < 9; i++) builder_run(b, kernel(&"abc"[i % 3]), 1 * MS);
    explain();
    ck_assert_ptr_null(steady_state_table(&(struct report){profile, &(struct options){0}, NULL}));
}

START_TEST(a_few_uploads_or_clears_before_the_work_are_no_repeating_phase) {
    for (int op = OP_KERNEL; op <= OP_WRITE; op++) {
        begin();
        uint32_t site = op == OP_KERNEL ? kernel("clear") : call("clEnqueueWriteBuffer", op);
        for (int i = 0; i < 6; i++) builder_run(b, site, op == OP_KERNEL ? 100 * US : 2 * MS);
        builder_run(b, kernel("solve"), 10 * MS);
        explain();
        ck_assert_uint_eq(found->phases.iterations, 0);
    }
}

static uint32_t sized(uint32_t kernel_id, uint32_t stack, uint64_t items) {
    return builder_site(b, "clEnqueueNDRangeKernel",
                        (struct site_record){.op = OP_KERNEL,
                                             .stack = stack,
                                             .kernel = kernel_id,
                                             .dimensions = 1,
                                             .global = {items}});
}

START_TEST(sizes_that_pass_are_iterations_and_sizes_that_take_turns_are_one) {
    const struct {
        int launches_at_a_size, sizes;
        uint64_t iterations;
    } cases[] = {{1, 80, 80}, {8, 10, 80}, {1, 4, 20}};
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        begin();
        uint32_t id = BUILDER_ADD(b, KERNEL, kernel, .name = string_of("eliminate"));
        uint32_t stack = builder_stack(b, "main app.c:3"), sites[80];
        for (int i = 0; i < cases[c].sizes; i++) sites[i] = sized(id, stack, 1000 - i);
        for (int i = 0; i < 80; i++)
            builder_run(b, sites[i / cases[c].launches_at_a_size % cases[c].sizes], 1 * MS - 100);
        explain();
        ck_assert_uint_eq(found->phases.iterations, cases[c].iterations);
        ck_assert_uint_eq(found->phases.iteration_ns, 80 * MS / cases[c].iterations);
    }
}

START_TEST(a_slow_first_launch_does_not_split_a_cycle_of_sizes) {
    begin();
    uint32_t id = BUILDER_ADD(b, KERNEL, kernel, .name = string_of("smooth"));
    uint32_t stack = builder_stack(b, "main app.c:3"), sites[4];
    for (int i = 0; i < 4; i++) sites[i] = sized(id, stack, 1024 >> i);
    for (int i = 0; i < 80; i++) {
        builder_enqueue(b, sites[i % 4], i ? 100 : 900 * MS, 1 * MS - 100);
        b->now_ns += (i ? 1 * MS : 901 * MS) - 100;
    }
    explain();
    ck_assert_uint_eq(found->phases.iterations, 20);
    ck_assert_uint_eq(found->phases.commands, 76);
}

START_TEST(threads_side_by_side_have_iterations_of_their_own) {
    for (int in_turn = 0; in_turn < 2; in_turn++) {
        begin();
        uint32_t step = kernel("step"), threads[4];
        for (int i = 0; i < 4; i++)
            threads[i] = BUILDER_ADD(b, THREAD, thread, .tid = 2 + i, .name = string_of("worker"));
        for (int i = 0; i < 100; i++) {
            b->thread = threads[in_turn ? i / 25 : i % 4];
            builder_run(b, step, 1 * MS - 100);
        }
        explain();
        ck_assert_str_eq(steady_state(),
                         in_turn ? "100 iterations of 1 command, 1.00 ms each, device 100% busy"
                                 : "25 iterations of 1 command on each of 4 threads, 4.00 ms each, "
                                   "device 100% busy");
    }
}

SUITE_MAIN("phases", phases_are_told_apart, swapping_two_buffers_does_not_double_the_iteration,
           a_run_with_no_repeating_phase_has_no_steady_state,
           a_few_uploads_or_clears_before_the_work_are_no_repeating_phase,
           sizes_that_pass_are_iterations_and_sizes_that_take_turns_are_one,
           a_slow_first_launch_does_not_split_a_cycle_of_sizes,
           threads_side_by_side_have_iterations_of_their_own)
