#include "analyzer/advice/advice.h"
#include "analyzer/explain/order.h"
#include "analyzer/json/json.h"
#include "analyzer/profile/reduce.h"
#include "tests/support/builder.h"
#include "tests/support/suite.h"

#include <unistd.h>

#define US UINT64_C(1000)
#define MS UINT64_C(1000000)

/* Each test runs in a process of its own. */
static char *path;
static struct builder *b;
static struct profile *profile;
static const struct explanation *found;

static void begin(void) {
    close(g_file_open_tmp("explain-XXXXXX", &path, NULL));
    b = builder_open(path, NULL);
    b->device_offset_ns = 3 * UINT64_C(86400000) * MS;
}

static void read_back(void) {
    static const struct options options;
    builder_close(b, END_EXIT);
    if (profile) profile_free(profile);
    profile = profile_read((char *[]){path, NULL}, &options, NULL, NULL);
    unlink(path);
    g_free(path);
    ck_assert_ptr_nonnull(profile);
    found = explanation_of(profile);
}

static void explain(void) {
    read_back();
    ck_assert_uint_eq(parts_sum_ns(found->run.part_ns), profile_wall_ns(profile));
}

static uint32_t kernel(const char *name) {
    return builder_kernel_site(b, name, builder_stack(b, "main app.c:1"));
}

static uint32_t call(const char *function, enum op op) {
    return builder_site(b, function, (struct site_record){.op = op});
}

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
    ck_assert_str_eq(phases_text(found),
                     "99 iterations of 3 commands, 10.0 ms each, device 82% busy");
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

START_TEST(a_run_with_no_repeating_phase_says_so) {
    begin();
    for (int i = 0; i < 9; i++) builder_run(b, kernel(&"abc"[i % 3]), 1 * MS);
    explain();
    ck_assert_ptr_nonnull(strstr(phases_text(found), "no repeating phase"));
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
        ck_assert_str_eq(phases_text(found),
                         in_turn ? "100 iterations of 1 command, 1.00 ms each, device 100% busy"
                                 : "25 iterations of 1 command on each of 4 threads, 4.00 ms each, "
                                   "device 100% busy");
    }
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
        ck_assert_uint_eq(found->run.part_ns[PART_REST], 250 * US);
        ck_assert_uint_eq(found->run.part_ns[PART_LAUNCH], state ? 5000 * US : 4500 * US);
        ck_assert_uint_eq(blame("tick").idle_ns[CAUSE_OWN], state ? 0 : 245 * US);
    }
}

/* The rules that speak, the largest saving first. */
static const char *advice(void) {
    g_autoptr(GArray) findings = advice_find(profile, found);
    const char *rules = "";
    for (guint i = 0; i < findings->len; i++)
        rules = intern_printf("%s %s", rules, g_array_index(findings, struct finding, i).rule);
    return rules + (findings->len > 0);
}

static uint32_t transfer(enum op op, bool blocking, const char *frames) {
    b->bytes = 1 << 20;
    return builder_site(
        b, op_name(op),
        (struct site_record){.op = op, .blocking = blocking, .stack = builder_stack(b, frames)});
}

START_TEST(a_blocking_transfer_is_a_fault_only_where_it_keeps_kernels_waiting) {
    enum { IN_TURN, ALL_BEFORE, BESIDE, CASES };
    for (int kind = 0; kind < CASES; kind++) {
        begin();
        uint32_t step = kernel("step"), write = transfer(OP_WRITE, true, "main app.c:2");
        uint32_t copy = transfer(OP_COPY, false, "main app.c:3"), first = b->queue;
        uint32_t second = BUILDER_ADD(b, QUEUE, queue, .device = 1);
        for (int i = 0; i < 10 && kind == ALL_BEFORE; i++) builder_run(b, write, 2 * MS);
        for (int i = 0; i < 10; i++) {
            b->queue = second;
            builder_enqueue(b, copy, 100, kind == BESIDE ? 1 * MS : 1);
            if (kind == BESIDE) builder_enqueue(b, write, 100, 2 * MS);
            if (kind == IN_TURN) builder_run(b, write, 2 * MS);
            b->queue = first;
            b->now_ns += kind == BESIDE ? 1 * MS : 0;
            builder_run(b, step, 4 * MS);
        }
        explain();
        ck_assert_str_eq(advice(), kind == IN_TURN ? "blocking-transfer" : "");
    }
}

START_TEST(the_read_of_a_round_trip_gets_no_advice_of_its_own) {
    begin();
    uint32_t step = kernel("step"), read = transfer(OP_READ, true, "main app.c:2");
    uint32_t write = transfer(OP_WRITE, true, "main app.c:3");
    for (int i = 0; i < 10; i++) {
        builder_run(b, step, 4 * MS);
        builder_run(b, read, 2 * MS);
        b->now_ns += 5 * MS;
        builder_run(b, write, 2 * MS);
    }
    explain();
    ck_assert_str_eq(advice(), "round-trip");
}

static guint caveat_count(void) {
    g_autoptr(GPtrArray) caveats = account_caveats(found);
    return caveats->len;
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
    BUILDER_ADD(b, TIMELINE, timeline, b->now_ns, TIMELINE_STALLED);
    b->now_ns += 9 * MS;
    BUILDER_ADD(b, TIMELINE, timeline, b->now_ns, TIMELINE_ON);
    builder_run(b, tick, 1 * MS);
    explain();
    ck_assert_uint_eq(device()->unknown_ns, 5 * MS + 100);
    ck_assert_uint_eq(device()->idle_ns, 100);
    ck_assert_uint_eq(found->run.part_ns[PART_UNRECORDED], 9 * MS);
    ck_assert_uint_eq(caveat_count(), 2);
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
    for (int i = 0; i < ORDER_WINDOW + 1000; i++) builder_run(b, tick, 900);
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
    static const struct options options;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    FILE *out = fopen("/dev/null", "w");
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
        ck_assert(output_text.write(&(struct report){profile, &options, out}, NULL));
    }
    fclose(out);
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
    struct profile *loaded = profile_load(saved, NULL);
    profile_sort(loaded);
    explain_json(found, profile, before);
    explain_json(explanation_of(loaded), loaded, after);
    ck_assert_uint_gt(json_array_size(json_object_get(before, "advice")), 0);
    ck_assert(json_equal(before, after));
    json_decref(saved);
    json_decref(before);
    json_decref(after);
    profile_free(loaded);
}

SUITE_MAIN("explain", a_gap_is_split_by_what_its_thread_did,
           another_threads_calls_do_not_explain_a_gap, only_a_first_launch_on_a_free_device_stalls,
           a_wait_is_shared_among_the_commands_it_waited_for,
           waits_of_several_threads_end_each_in_its_time, phases_are_told_apart,
           swapping_two_buffers_does_not_double_the_iteration,
           a_few_uploads_or_clears_before_the_work_are_no_repeating_phase,
           sizes_that_pass_are_iterations_and_sizes_that_take_turns_are_one,
           threads_side_by_side_have_iterations_of_their_own,
           time_inside_enqueue_calls_is_launching,
           a_slow_first_launch_does_not_split_a_cycle_of_sizes,
           a_blocking_transfer_is_a_fault_only_where_it_keeps_kernels_waiting,
           the_read_of_a_round_trip_gets_no_advice_of_its_own,
           a_run_with_no_repeating_phase_says_so, what_was_not_timed_is_not_called_idle,
           a_clock_that_jumps_leaves_no_gap_of_days,
           busy_and_idle_add_up_with_queues_that_overlap_and_arrive_late,
           a_long_command_covers_all_that_ran_beside_it, disorder_past_the_window_is_reported,
           any_times_are_explained_with_parts_that_add_up, an_explanation_survives_saving)
