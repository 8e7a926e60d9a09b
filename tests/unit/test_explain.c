/* Idle time, stalls and waits on traces whose right answers are known. */
#include "analyzer/advice/advice.h"
#include "analyzer/explain/json.h"
#include "analyzer/json/load.h"
#include "analyzer/json/store.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"
#include "analyzer/timeline/reorder.h"
#include "format/codec.h"
#include "tests/unit/explain_support.h"

static const struct device_figures *device(void) {
    ck_assert_uint_eq(found->devices->len, 1);
    return &((const struct device_blame *)found->devices->pdata[0])->figures;
}

static struct site_figures blame(const char *name) {
    struct site_blame sum = {0};
    for (guint i = 0; i < found->sites->len; i++) {
        const struct site_blame *site = found->sites->pdata[i];
        if (strcmp(site_name(site->site), name) == 0) site_blame_add(&sum, site);
    }
    return sum.figures;
}

static uint64_t waited_ns(const char *name) {
    uint64_t sum_ns = 0;
    for (guint i = 0; i < found->waits->len; i++) {
        const struct wait_blame *wait = found->waits->pdata[i];
        if (strcmp(wait->command ? site_name(wait->command) : NO_COMMAND, name) == 0)
            sum_ns += wait->total_ns;
    }
    return sum_ns;
}

static guint caveat_count(void) {
    g_autoptr(GPtrArray) caveats = explanation_caveats(found);
    return caveats->len;
}

START_TEST(a_gap_is_split_by_what_its_thread_did) {
    begin();
    builder_enqueue(b, kernel("first"), 100, 1 * MS);
    builder_call(b, call("clFinish", OP_WAIT), 1 * MS + 30 * US, 0);
    b->now_ns += 2 * MS;
    builder_call(b, call("clBuildProgram", OP_BUILD), 3 * MS, 0);
    uint32_t mpi = call("MPI_Recv", OP_MPI);
    for (int i = 0; i < 1000; i++) builder_call(b, mpi, 4 * US, 0);
    builder_call(b, call("clCreateBuffer", OP_ALLOCATE), 5 * MS, 0);
    builder_enqueue(b, kernel("second"), 60 * US, 1 * MS);
    builder_call(b, call("clFinish", OP_WAIT), 2 * MS, 0);
    explain();

    const uint64_t expected_ns[CAUSE_COUNT] = {
        [CAUSE_WAIT] = 30 * US, [CAUSE_OWN] = 2 * MS,  [CAUSE_BUILD] = 3 * MS,
        [CAUSE_MPI] = 4 * MS,   [CAUSE_CALL] = 5 * MS, [CAUSE_LAUNCH] = 60 * US};
    struct site_figures second = blame("second");
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        ck_assert_uint_eq(second.idle_ns[cause], expected_ns[cause]);
    ck_assert_uint_eq(blame("first").gaps, 0);
    ck_assert_uint_eq(device()->busy_ns, 2 * MS);
    ck_assert_uint_eq(device()->idle_ns, 14 * MS + 90 * US);
    ck_assert_uint_eq(found->run.part_ns[PART_BUILD], 3 * MS);
    ck_assert_uint_eq(found->phases.iterations, 1000); /* of the MPI call */
}

START_TEST(another_threads_calls_do_not_explain_a_gap) {
    begin();
    uint32_t tick = kernel("tick"), launcher = b->thread;
    builder_run(b, tick, 1 * MS);
    b->thread = BUILDER_ADD(b, THREAD, thread, .tid = 2, .name = string_of("other"));
    builder_call(b, call("MPI_Recv", OP_MPI), 5 * MS, 0);
    b->thread = launcher;
    builder_run(b, tick, 1 * MS);
    explain();
    ck_assert_uint_eq(blame("tick").idle_ns[CAUSE_OWN], 5 * MS);
}

START_TEST(only_a_first_launch_on_a_free_device_stalls) {
    begin();
    uint32_t cold = kernel("cold"), queued = kernel("queued");
    for (int i = 0; i < 2; i++) {
        builder_enqueue(b, cold, 300 * MS, 10 * MS);
        builder_enqueue(b, queued, 310 * MS - 100, 1 * MS);
        b->now_ns += 320 * MS;
    }
    explain();
    ck_assert_uint_eq(blame("cold").stall_ns, 300 * MS);
    ck_assert_uint_eq(blame("cold").idle_ns[CAUSE_LAUNCH], 300 * MS);
    ck_assert_uint_eq(blame("queued").stall_ns, 0);
    ck_assert_uint_eq(found->run.part_ns[PART_STALL], 300 * MS);
    ck_assert_uint_eq(rows_sum(profile->rows, ROWS_KERNELS).stall_ns, 300 * MS);
    ck_assert_uint_eq(device_span_ns(device()), 631 * MS + 200);
}

START_TEST(a_wait_is_shared_among_the_commands_it_waited_for) {
    begin();
    builder_call(b, call("clFinish", OP_WAIT), 7 * US, 0);
    uint32_t waited_queue = b->queue;
    builder_enqueue(b, kernel("running"), 0, 4 * MS);
    builder_enqueue(b, kernel("behind"), 4 * MS - 100, 2 * MS);
    builder_enqueue(b, kernel("unfinished"), 6 * MS - 200, 50 * MS);
    b->queue = BUILDER_ADD(b, QUEUE, queue, .device = 1);
    builder_enqueue(b, kernel("elsewhere"), 100, 5 * MS);
    b->queue = waited_queue;
    b->now_ns += 1 * MS - 400;
    builder_call(b, call("clGetEventInfo", OP_POLL), 5 * MS + 10 * US, 99);
    b->now_ns += 60 * MS;
    explain();
    ck_assert_uint_eq(waited_ns(NO_COMMAND), 7 * US);
    ck_assert_uint_eq(waited_ns("running"), 3 * MS);
    ck_assert_uint_eq(waited_ns("behind"), 2 * MS + 10 * US);
    ck_assert_uint_eq(waited_ns("unfinished") + waited_ns("elsewhere"), 0);
}

START_TEST(waits_of_several_threads_end_each_in_its_time) {
    begin();
    const char *const names[] = {"a", "b", "c"};
    const uint64_t lengths_ns[] = {9 * MS, 2 * MS, 5 * MS};
    uint32_t finish = call("clFinish", OP_WAIT);
    for (int i = 0; i < 3; i++) {
        b->thread = BUILDER_ADD(b, THREAD, thread, .tid = 2 + i, .name = string_of("worker"));
        b->queue = BUILDER_ADD(b, QUEUE, queue, .device = 1);
        b->now_ns = BUILDER_START_NS;
        uint32_t site = kernel(names[i]);
        for (int round = 0; round < 10; round++) {
            builder_enqueue(b, site, 200, lengths_ns[i] - 200);
            builder_call(b, finish, lengths_ns[i], 0);
        }
    }
    explain();
    for (int i = 0; i < 3; i++) ck_assert_uint_eq(waited_ns(names[i]), 10 * lengths_ns[i]);
}

/* An enqueue call of 100 us, in which a kernel of 10 us starts after 20 us; then 5 us of code. */
START_TEST(time_inside_enqueue_calls_is_launching) {
    for (uint32_t state = COMMAND_DONE; state <= COMMAND_UNTIMED; state += COMMAND_UNTIMED) {
        begin();
        uint32_t tick = kernel("tick");
        for (int i = 0; i < 50; i++, b->now_ns += 105 * US) {
            uint64_t at_ns = b->now_ns + b->device_offset_ns;
            BUILDER_ADD(b, COMMAND, command, tick, b->thread, b->queue, state,
                        .enter_ns = b->now_ns, .return_ns = b->now_ns + 100 * US,
                        .stamps = {at_ns, at_ns, at_ns + 20 * US, at_ns + 30 * US});
        }
        explain();
        ck_assert_uint_eq(caveat_count(), state ? 2 : 0); /* that advice needs times, too */
        ck_assert_uint_eq(found->run.part_ns[PART_REST], 250 * US);
        ck_assert_uint_eq(found->run.part_ns[PART_LAUNCH], state ? 5000 * US : 4500 * US);
        ck_assert_uint_eq(blame("tick").idle_ns[CAUSE_OWN], state ? 0 : 245 * US);
    }
}

START_TEST(a_counted_call_that_may_lie_inside_mpi_does_not_explain_the_rest) {
    for (int with_mpi = 0; with_mpi < 2; with_mpi++) {
        begin();
        if (with_mpi) builder_call(b, call("MPI_Init", OP_MPI), 200 * MS, 0);
        BUILDER_ADD(b, FUNCTION_TOTAL, function_total, builder_function(b, "clGetPlatformIDs"), 1,
                    .total_ns = 80 * MS);
        b->now_ns += 100 * MS;
        explain();
        const char *text = profile_output("text", profile, &(struct options){.table = "account"});
        ck_assert_int_eq(strstr(text, "clGetPlatformIDs: 80.0 ms in all") == NULL, with_mpi);
    }
}

START_TEST(what_was_not_timed_is_not_called_idle) {
    begin();
    uint32_t tick = kernel("tick");
    builder_run(b, tick, 1 * MS);
    BUILDER_ADD(b, COMMAND, command, .site = tick, .thread = 1, .queue = 1,
                .state = COMMAND_UNTIMED, .enter_ns = b->now_ns, .return_ns = b->now_ns);
    b->now_ns += 5 * MS;
    builder_run(b, tick, 1 * MS);
    builder_run(b, tick, 1 * MS);
    BUILDER_ADD(b, TIMELINE, timeline, b->now_ns, TIMELINE_BLOCKED);
    b->now_ns += 9 * MS;
    BUILDER_ADD(b, TIMELINE, timeline, b->now_ns, TIMELINE_ON);
    builder_run(b, tick, 1 * MS);
    explain();
    ck_assert_uint_eq(device()->unknown_ns, 5 * MS + 100);
    ck_assert_uint_eq(device()->idle_ns, 100);
    ck_assert_uint_eq(found->run.part_ns[PART_UNRECORDED], 9 * MS);
    ck_assert_uint_eq(caveat_count(), 2);
}

/* Rounds of one timed launch of 2 us, 99 untimed ones and a wait. */
START_TEST(waits_that_the_estimate_cannot_explain_get_a_warning) {
    for (uint64_t long_ns = 0; long_ns <= 20 * MS; long_ns += 20 * MS) {
        begin();
        uint32_t tick = kernel("tick"), finish = call("clFinish", OP_WAIT);
        for (int round = 0; round < 50; round++) {
            builder_run(b, tick, 2 * US);
            for (int i = 0; i < 99; i++)
                BUILDER_ADD(b, COMMAND, command, tick, 1, 1, COMMAND_UNTIMED, .enter_ns = b->now_ns,
                            .return_ns = b->now_ns);
            builder_call(b, finish, 2180 * US + (round % 10 ? 0 : long_ns), 0);
        }
        explain();
        ck_assert_uint_eq(profile->warnings->len, long_ns != 0);
        if (long_ns)
            ck_assert_ptr_nonnull(
                strstr(profile->warnings->pdata[0], "at 9.90 ms, but the program waited 100 ms"));
    }
}

START_TEST(a_clock_that_jumps_leaves_no_gap_of_days) {
    begin();
    uint32_t tick = kernel("tick");
    for (int i = 0; i < 30; i++) {
        if (i % 10 == 9) b->device_offset_ns += (i == 9 ? -1 : 1) * INT64_C(86400000) * MS;
        builder_run(b, tick, 1 * MS);
    }
    explain();
    ck_assert_uint_eq(device()->busy_ns, 30 * MS);
    ck_assert_uint_lt(device()->idle_ns, 100 * US);
    ck_assert_uint_eq(found->run.clock_jumps, 3);
}

/* ---- Against a count that sorts everything ---- */

struct interval {
    struct command_record command;
    uint64_t written_ns;
};

static int by_writing(const void *left, const void *right) {
    return COMPARE(((const struct interval *)left)->written_ns,
                   ((const struct interval *)right)->written_ns);
}

static int by_start(const void *left, const void *right) {
    return COMPARE(((const struct interval *)left)->command.stamps.start_ns,
                   ((const struct interval *)right)->command.stamps.start_ns);
}

static uint64_t drifted(uint64_t host_ns) {
    return b->device_offset_ns + host_ns + host_ns / 5000;
}

START_TEST(busy_and_idle_add_up_with_queues_that_overlap_and_arrive_late) {
    enum { QUEUES = 5, COUNT = 20000 };
    static struct interval all[COUNT];
    for (guint32 seed = 0; seed < 10; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        begin();
        uint32_t tick = kernel("tick");
        for (int i = 1; i < QUEUES; i++)
            BUILDER_ADD(b, QUEUE, queue, .device = 1, .out_of_order = 1);
        for (int i = 0; i < COUNT; i++) {
            uint32_t queue = g_rand_int_range(random, 1, QUEUES + 1);
            uint64_t start_ns = b->now_ns + g_rand_int_range(random, 1000, 200000);
            uint64_t end_ns = start_ns + g_rand_int_range(random, 0, i % 500 ? 30000 : 9000000);
            uint64_t queued_ns = drifted(b->now_ns + g_rand_int_range(random, 100, 900));
            /* Each round of the collector writes ring by ring. */
            all[i] = (struct interval){
                {tick, 1, queue, .enter_ns = b->now_ns, .return_ns = b->now_ns + 1000,
                 .stamps = {queued_ns, queued_ns, drifted(start_ns), drifted(end_ns)}},
                (end_ns / (50 * MS) * 8 + queue) * 50 * MS + end_ns % (50 * MS)};
            b->now_ns += g_rand_int_range(random, 1000, 60000);
        }
        qsort(all, COUNT, sizeof *all, by_writing);
        for (int i = 0; i < COUNT; i++)
            builder_add(b, (struct record){.kind = RECORD_COMMAND, .command = all[i].command});
        b->now_ns += 10 * MS;
        explain();

        qsort(all, COUNT, sizeof *all, by_start);
        uint64_t first_ns = all[0].command.stamps.start_ns, free_ns = first_ns, idle_ns = 0;
        for (int i = 0; i < COUNT; i++) {
            idle_ns += MAX(all[i].command.stamps.start_ns, free_ns) - free_ns;
            free_ns = MAX(free_ns, all[i].command.stamps.end_ns);
        }
        struct site_figures figures = blame("tick");
        ck_assert_uint_eq(device()->idle_ns, idle_ns);
        ck_assert_uint_eq(figures_idle_ns(&figures), idle_ns);
        ck_assert_uint_eq(device()->busy_ns + idle_ns, free_ns - first_ns);
        ck_assert_uint_eq(caveat_count(), 0);
    }
}

/* The first commands are written after more commands than the window holds. */
static void explain_stragglers(int count, uint64_t duration_ns) {
    begin();
    uint32_t tick = kernel("tick"), straggler = kernel("straggler");
    uint64_t start_ns = b->now_ns;
    b->now_ns += 9 * MS;
    for (int i = 0; i < REORDER_WINDOW + 1000; i++) builder_run(b, tick, 900);
    b->now_ns = start_ns;
    b->queue = BUILDER_ADD(b, QUEUE, queue, .device = 1);
    for (int i = 0; i < count; i++) builder_enqueue(b, straggler, 0, duration_ns);
    b->now_ns += 1000 * MS;
    explain();
}

START_TEST(a_long_command_covers_all_that_ran_beside_it) {
    explain_stragglers(1, 900 * MS);
    ck_assert_uint_eq(device()->busy_ns, 900 * MS);
    ck_assert_uint_eq(device()->idle_ns, 0);
    ck_assert_uint_eq(caveat_count(), 0);
}

START_TEST(disorder_past_the_window_is_reported) {
    explain_stragglers(5000, 50);
    ck_assert_uint_eq(found->run.late, 0);
    explain_stragglers(50000, 50);
    ck_assert_uint_gt(found->run.late, 0);
    ck_assert_uint_eq(caveat_count(), 1);
}

static uint64_t wild(GRand *random, uint64_t usual) {
    if (g_rand_int_range(random, 0, 30)) return usual;
    uint64_t value = (uint64_t)g_rand_int(random) << g_rand_int_range(random, 0, 33);
    return g_rand_boolean(random) ? value : -value;
}

static void add_wild_event(GRand *random) {
    uint32_t site = g_rand_int_range(random, 1, OP_MPI + 1), lane = g_rand_int_range(random, 0, 2);
    uint64_t now_ns = wild(random, b->now_ns += 10 * US), stamp = wild(random, b->now_ns);
    uint64_t start = stamp + wild(random, 1 * MS), end = start + wild(random, 5 * US);
    if (site == OP_OTHER_COMMAND + 1)
        BUILDER_ADD(b, TIMELINE, timeline, now_ns, lane);
    else if (op_is_command(site))
        BUILDER_ADD(b, COMMAND, command, site, lane, lane, .enter_ns = now_ns,
                    .return_ns = wild(random, now_ns), .bytes = wild(random, 1 << 20),
                    .stamps = {stamp, stamp, start, end});
    else
        BUILDER_ADD(b, CALL, call, site, lane, lane, 0, now_ns, wild(random, 50 * US), 0);
}

/* The sanitizers watch this one. */
START_TEST(any_times_are_explained_with_parts_that_add_up) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 100; trial++) {
        begin();
        for (uint32_t op = 1; op <= OP_MPI; op++)
            builder_site(b, "call",
                         (struct site_record){.op = op,
                                              .blocking = op == OP_READ,
                                              .dimensions = 1,
                                              .global = {wild(random, 4096)},
                                              .local = {wild(random, 3)},
                                              .preferred_multiple = wild(random, 32),
                                              .argument_bytes = wild(random, 1 << 24)});
        for (int i = 0; i < 20 * trial; i++) add_wild_event(random);
        read_back();
        uint64_t blamed_ns = 0, idle_ns = found->devices->len ? device()->idle_ns : 0;
        for (guint i = 0; i < found->sites->len; i++)
            blamed_ns += figures_idle_ns(&((struct site_blame *)found->sites->pdata[i])->figures);
        ck_assert_uint_eq(blamed_ns, idle_ns);
        assert_says(profile_output("text", profile, NULL), "NOTES");
    }
}

START_TEST(an_explanation_survives_saving) {
    begin();
    uint32_t tick = kernel("tick"), finish = call("clFinish", OP_WAIT);
    for (int i = 0; i < 10; i++) {
        builder_enqueue(b, tick, 1 * MS, 1 * MS);
        builder_call(b, finish, 3 * MS, 0);
    }
    explain();
    json_t *saved = profile_save(profile), *before = json_object(), *after = json_object();
    struct profile *loaded = profile_load(saved, analyses, NULL);
    profile_sort(loaded);
    profile_label(loaded, NULL);
    for (size_t i = 0; analyses[i]; i++) {
        struct result *result = &loaded->results[i];
        if (analyses[i]->derive)
            *result = (struct result){analyses[i], analyses[i]->derive(loaded)};
        if (!result->data) continue;
        if (analyses[i]->conclude)
            analyses[i]->conclude(result->data, loaded, &(struct options){0}, NULL);
    }
    for (size_t i = 0; analyses[i]; i++) {
        if (profile->results[i].data) analyses[i]->json(profile->results[i].data, profile, before);
        if (loaded->results[i].data) analyses[i]->json(loaded->results[i].data, loaded, after);
    }
    ck_assert_uint_gt(advice_of(loaded)->findings->len, 0);
    ck_assert(json_equal(before, after));
    json_decref(saved);
    json_decref(before);
    json_decref(after);
    profile_free(loaded);
}

SUITE_MAIN("explain", a_gap_is_split_by_what_its_thread_did,
           another_threads_calls_do_not_explain_a_gap, only_a_first_launch_on_a_free_device_stalls,
           a_wait_is_shared_among_the_commands_it_waited_for,
           waits_of_several_threads_end_each_in_its_time, time_inside_enqueue_calls_is_launching,
           a_counted_call_that_may_lie_inside_mpi_does_not_explain_the_rest,
           what_was_not_timed_is_not_called_idle,
           waits_that_the_estimate_cannot_explain_get_a_warning,
           a_clock_that_jumps_leaves_no_gap_of_days,
           busy_and_idle_add_up_with_queues_that_overlap_and_arrive_late,
           a_long_command_covers_all_that_ran_beside_it, disorder_past_the_window_is_reported,
           any_times_are_explained_with_parts_that_add_up, an_explanation_survives_saving)
