/* The check of a driver's stamps against the host's clock, on generated traces. */
#include "analyzer/profile/group.h"
#include "format/stamps.h"
#include "tests/unit/explain_support.h"

START_TEST(a_duration_needs_only_start_and_end) {
    const uint64_t top = UINT64_C(1) << 36, none = UINT64_MAX;
    const struct {
        struct stamps stamps;
        uint64_t duration_ns;
    } cases[] = {
        {{1, 1, 1, 1}, 0},
        {{0, 0, 5000, 5007}, 7},
        {{9000, 9000, 5000, 5007}, 7},
        {{top - 9, top - 9, top - 5, 10}, 15},
        {{0, 1, 2, 3}, none},
        {{5000, 5000, 0, 0}, none},
        {{top, top, top + 5, top + 4}, none},
        {{1, 1, 1, 1 + STAMPS_MAX_SPAN_NS}, none},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct stamps *stamps = &cases[i].stamps;
        ck_assert_uint_eq(stamps_valid(stamps) ? stamps_duration_ns(stamps) : none,
                          cases[i].duration_ns);
    }
}

struct habit {
    uint64_t execution_offset_ns, wrap_ns, late_ns;
    unsigned divisor; /* of durations alone */
};

static void add(uint32_t site, uint64_t start_ns, uint64_t length_ns, struct habit habit) {
    uint64_t offset_ns = habit.wrap_ns ? -(BUILDER_START_NS + habit.wrap_ns) : b->device_offset_ns;
    uint64_t mask = habit.wrap_ns ? (UINT64_C(1) << 36) - 1 : UINT64_MAX;
    uint64_t queued_ns = (b->now_ns + 200 + offset_ns) & mask;
    start_ns += offset_ns + habit.execution_offset_ns;
    BUILDER_ADD(b, COMMAND, command, site, 1, b->queue, .enter_ns = b->now_ns,
                .return_ns = b->now_ns + US,
                .stamps = {queued_ns, queued_ns, start_ns & mask,
                           (start_ns + length_ns / (habit.divisor ?: 1) + habit.late_ns) & mask});
    b->now_ns += 2 * US;
}

/* Batches of random launches on two queues in turn, with random pauses. Returns their true time. */
static uint64_t run(guint32 seed, struct habit habit, uint64_t least_ns) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    begin();
    uint32_t tick = kernel("tick"), finish = call("clFinish", OP_WAIT);
    uint32_t queues[] = {b->queue, BUILDER_ADD(b, QUEUE, queue, .device = 1)};
    uint64_t total_ns = 0;
    for (int batch = 0; batch < 40; batch++) {
        uint64_t free_ns = 0;
        b->queue = queues[g_rand_boolean(random)];
        for (int left = g_rand_int_range(random, 1, 20); left; left--) {
            uint64_t length_ns = least_ns + g_rand_int_range(random, 0, 1 * MS);
            free_ns = MAX(free_ns, b->now_ns + g_rand_int_range(random, 5 * US, 50 * US));
            add(tick, free_ns, length_ns, habit);
            free_ns += length_ns;
            total_ns += length_ns;
        }
        builder_call(b, finish,
                     MAX(free_ns, b->now_ns) - b->now_ns + g_rand_int_range(random, US, 100 * US),
                     0);
        b->now_ns += g_rand_int_range(random, 0, 3 * MS);
        if (batch % 7 == 0) builder_checkpoint(b);
    }
    explain();
    return total_ns;
}

static struct figures kernels(void) {
    return rows_sum(profile->rows, ROWS_KERNELS);
}

START_TEST(true_stamps_are_never_corrected) {
    for (guint32 seed = 0; seed < 50; seed++) {
        ck_assert_uint_eq(run(seed, (struct habit){0}, 0), kernels().time.sum_ns);
        ck_assert_uint_eq(profile_process_sum(profile).corrected, 0);
    }
}

START_TEST(any_offset_or_wrap_keeps_durations_and_idle_time) {
    for (guint32 seed = 0; seed < 60; seed++) {
        uint64_t total_ns = run(seed, (struct habit){0}, 0);
        const struct device_blame *device = found->devices->pdata[0];
        uint64_t idle_ns = device->figures.idle_ns + device->figures.stall_ns,
                 amount_ns = UINT64_C(2000000) << seed / 3;
        struct habit habits[] = {{.execution_offset_ns = amount_ns},
                                 {.execution_offset_ns = -amount_ns},
                                 {.wrap_ns = (seed + 1) * 3 * MS}};
        run(seed, habits[seed % 3], 0);
        device = found->devices->pdata[0];
        ck_assert_uint_eq(kernels().time.sum_ns, total_ns);
        ck_assert_double_eq_tol(device->figures.idle_ns, idle_ns, 200 * US);
        ck_assert_uint_eq(profile->warnings->len, 1);
    }
}

START_TEST(times_that_leave_the_waits_unexplained_are_left_out) {
    run(1, (struct habit){.divisor = 40}, 2 * MS);
    ck_assert_uint_eq(kernels().invalid, 0); /* the STARTs account for the waits */

    begin();
    uint32_t tick = kernel("tick"), finish = call("clFinish", OP_WAIT);
    for (int i = 0; i < 10; i++) {
        add(tick, b->now_ns + 5 * US, 8 * MS, (struct habit){.divisor = 40});
        builder_call(b, finish, 8 * MS + 20 * US, 0);
    }
    explain();
    ck_assert_uint_eq(kernels().invalid, 10);
    ck_assert_ptr_nonnull(strstr(profile->warnings->pdata[1], "waits unexplained"));
}

START_TEST(an_end_after_that_of_the_next_command_is_left_out) {
    begin();
    uint32_t tick = kernel("tick"), finish = call("clFinish", OP_WAIT);
    uint64_t start_ns = b->now_ns + 5 * US;
    for (int i = 0; i < 10; i++)
        add(tick, start_ns + i * 4 * MS, 4 * MS, (struct habit){.late_ns = i == 2 ? 9 * MS : 0});
    builder_call(b, finish, 41 * MS, 0);
    explain();
    ck_assert_uint_eq(kernels().invalid, 1);
    ck_assert_uint_eq(kernels().time.sum_ns, 36 * MS);
}

START_TEST(a_coarse_queued_is_no_sign_of_ticks) {
    begin();
    uint32_t tick = kernel("tick"), finish = call("clFinish", OP_WAIT);
    uint64_t queued_ns = b->now_ns;
    for (uint64_t i = 0; i < 10; i++, b->now_ns += 10 * US)
        BUILDER_ADD(b, COMMAND, command, tick, 1, 1, .enter_ns = b->now_ns,
                    .return_ns = b->now_ns + US,
                    .stamps = {queued_ns + i, queued_ns + i, queued_ns + (i + 1) * MS,
                               queued_ns + (i + 2) * MS});
    builder_call(b, finish, 11 * MS, 0);
    explain();
    ck_assert_uint_eq(kernels().time.sum_ns, 10 * MS);
}

START_TEST(a_blocking_write_may_end_after_its_call) {
    begin();
    uint32_t write = builder_site(b, "clEnqueueWriteBuffer",
                                  (struct site_record){.op = OP_WRITE, .blocking = 1});
    builder_run(b, write, 5 * MS);
    explain();
    ck_assert_uint_eq(rows_sum(profile->rows, ROWS_TRANSFERS).time.sum_ns, 5 * MS);
}

START_TEST(a_call_that_never_returned_is_not_outside_opencl) {
    begin();
    uint32_t tick = kernel("tick");
    builder_run(b, tick, 1 * MS);
    BUILDER_ADD(b, BLOCKED, blocked, 1, builder_function(b, "clFinish"), 0, b->now_ns + 2 * MS);
    b->now_ns += 50 * MS;
    builder_close(b, END_NOT_YET);
    profile = profile_read((char *[]){path, NULL}, &(struct options){0}, NULL);
    unlink(path);
    ck_assert_uint_eq(explanation_of(profile)->run.part_ns[PART_UNFINISHED], 48 * MS);
    ck_assert_uint_eq(explanation_of(profile)->run.part_ns[PART_REST], 2 * MS);
}

SUITE_MAIN("stamps", a_coarse_queued_is_no_sign_of_ticks, a_duration_needs_only_start_and_end,
           true_stamps_are_never_corrected, any_offset_or_wrap_keeps_durations_and_idle_time,
           times_that_leave_the_waits_unexplained_are_left_out,
           an_end_after_that_of_the_next_command_is_left_out,
           a_blocking_write_may_end_after_its_call,
           a_call_that_never_returned_is_not_outside_opencl)
