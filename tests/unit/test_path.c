/* The model, on synthetic traces in which every time is known. */
#include "analyzer/advice/advice.h"
#include "analyzer/advice/rule.h"
#include "analyzer/base/each.h"
#include "analyzer/path/path.h"
#include "analyzer/path/process.h"
#include "tests/support/job.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

#include <glib/gstdio.h>

#define US UINT64_C(1000)
#define MS (1000 * US)

static struct builder *b;
static struct profile *profile;

static void begin(void) {
    b = builder_open(scratch_path("t"), NULL);
}

static void end(void) {
    builder_close(b, END_EXIT);
}

static uint32_t kernel(const char *name) {
    return builder_kernel_site(b, name, builder_stack(b, "main app.c:1"));
}

static uint32_t call(const char *function, enum op op, const char *frames) {
    return builder_site(b, function,
                        (struct site_record){.op = op, .stack = builder_stack(b, frames)});
}

static uint32_t new_queue(bool out_of_order) {
    return BUILDER_ADD(b, QUEUE, queue, .device = 1, .out_of_order = out_of_order);
}

static const struct prediction *predict_in(const char *path, enum change_kind kind,
                                           const char *pattern, double factor) {
    static struct options options;
    g_clear_pointer(&profile, profile_free);
    g_clear_pointer(&options.changes, g_array_unref);
    options.changes = g_array_new(false, false, sizeof(struct change));
    g_array_append_vals(options.changes, &(struct change){kind, {(char *)pattern}, factor, pattern},
                        1);
    profile = profile_of(scratch_path(path), &options);
    uint64_t sum_ns = 0;
    FOR_EACH (const struct path_row, row, path_of(profile)->rows) sum_ns += row->total_ns;
    ck_assert_uint_eq(sum_ns, profile_wall_ns(profile));
    return path_of(profile)->prediction;
}

static int64_t gain_in_ms(const char *path, enum change_kind kind, const char *pattern,
                          double factor) {
    const struct prediction *prediction = predict_in(path, kind, pattern, factor);
    return llround(((double)prediction->measured_ns - (double)prediction->predicted_ns) / MS);
}

static int64_t gain_ms(enum change_kind kind, const char *pattern, double factor) {
    return gain_in_ms("t", kind, pattern, factor);
}

static uint64_t on_path_ms(const char *name) {
    uint64_t sum_ns = 0;
    FOR_EACH (const struct path_row, row, path_of(profile)->rows)
        sum_ns += strcmp(row->name, name) == 0 ? row->total_ns : 0;
    return (sum_ns + MS / 2) / MS;
}

/* ---- Random programs, on a driver whose latencies are fixed ---- */

enum { QUEUES = 3, STEPS = 300, LAUNCH_NS = 30000, FOLLOW_NS = 2000, WAKE_NS = 10000 };

struct done {
    uint32_t queue;
    uint64_t number, end_ns;
};

struct machine {
    GRand *random;
    uint64_t free_ns[QUEUES + 1], barrier_ns; /* the last queue is out of order */
    struct done done[STEPS + 2];
    int count;
};

/* Returns the latest end. */
static uint64_t list_some(struct machine *machine, int count) {
    uint64_t end_ns = 0;
    for (int i = 0; i < count; i++) {
        const struct done *done = &machine->done[g_rand_int_range(
            machine->random, MAX(machine->count - 20, 0), machine->count)];
        builder_list(b, done->queue, done->number);
        end_ns = MAX(end_ns, done->end_ns);
    }
    return end_ns;
}

static void submit(struct machine *machine, uint32_t site, uint64_t duration_ns, int listed,
                   bool is_barrier) {
    uint64_t *free_ns = &machine->free_ns[b->queue], turn_ns = list_some(machine, listed);
    turn_ns =
        MAX(turn_ns, b->queue < QUEUES || (is_barrier && !listed) ? *free_ns : machine->barrier_ns);
    uint64_t start_ns = MAX(b->now_ns + LAUNCH_NS, turn_ns + FOLLOW_NS);
    builder_enqueue(b, site, start_ns - b->now_ns, duration_ns);
    *free_ns = MAX(*free_ns, start_ns + duration_ns);
    if (is_barrier && b->queue == QUEUES) machine->barrier_ns = start_ns;
    machine->done[machine->count++] =
        (struct done){b->queue, b->numbers[b->queue], start_ns + duration_ns};
}

static void wait_until(uint32_t site, uint64_t end_ns) {
    builder_call(b, site, MAX(end_ns + WAKE_NS, b->now_ns + 500) - b->now_ns, 0);
}

/* Returns its wall time. */
static uint64_t write_random(uint32_t seed, double factor, bool finishes) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct machine machine = {.random = random};
    begin();
    new_queue(false);
    new_queue(true);
    uint32_t kernels[] = {kernel("changed"), kernel("other")},
             barrier = call("clEnqueueBarrierWithWaitList", OP_MARKER, "main app.c:2");
    uint32_t finish = call("clFinish", OP_WAIT, "main app.c:3"),
             await = call("clWaitForEvents", OP_WAIT, "main app.c:4");
    for (b->queue = 1; b->queue < QUEUES; b->queue++) submit(&machine, kernels[1], MS, 0, false);
    for (int step = 0; step < STEPS; step++) {
        int choice = g_rand_int_range(random, 0, 10), listed = g_rand_int_range(random, 0, 3);
        double length_ns = g_rand_double_range(random, 1e4, 2e6);
        b->queue = g_rand_int_range(random, 1, QUEUES + 1);
        if (choice < 6)
            submit(&machine, kernels[choice % 2], (uint64_t)(length_ns * (choice % 2 ? 1 : factor)),
                   listed, false);
        if (choice == 6) submit(&machine, barrier, 0, listed, true);
        if (choice == 7) b->now_ns += (uint64_t)length_ns;
        if (choice == 8 && finishes) wait_until(finish, machine.free_ns[b->queue]);
        if (choice != 9) continue;
        b->queue = 0;
        wait_until(await, list_some(&machine, 1 + listed));
    }
    finish = call("clFinish", OP_WAIT, "main app.c:5");
    for (b->queue = 1; b->queue <= QUEUES; b->queue++)
        wait_until(finish, machine.free_ns[b->queue]);
    uint64_t wall_ns = b->now_ns - BUILDER_START_NS;
    end();
    return wall_ns;
}

START_TEST(a_prediction_is_the_time_of_the_changed_program) {
    for (uint32_t seed = 0; seed < 60; seed++) {
        double factor = (double[]){0, 0.5, 3, 1}[seed % 4];
        double changed_ns = (double)write_random(seed, factor, factor != 1);
        write_random(seed, 1, true);
        const struct prediction *prediction =
            factor != 1 ? predict_in("t", CHANGE_KERNEL, "changed", factor)
                        : predict_in("t", CHANGE_WAIT, "app.c:3", 0);
        ck_assert_double_eq_tol((double)prediction->predicted_ns, changed_ns, changed_ns / 200);
        ck_assert_uint_eq(prediction->caveats->len, 0);
    }
}

/* ---- What a trace does not name ---- */

/* On two queues, a takes 10 ms and b 4. */
START_TEST(kernels_overlap_only_on_a_device_that_has_shown_that_they_can) {
    for (int overlaps = 0; overlaps < 2; overlaps++) {
        begin();
        uint32_t finish = call("clFinish", OP_WAIT, "main app.c:3");
        builder_enqueue(b, kernel("a"), 100, 10 * MS);
        b->queue = new_queue(false);
        builder_enqueue(b, kernel("b"), overlaps ? 100 : 10 * MS, 4 * MS);
        builder_call(b, finish, overlaps ? 4 * MS : 14 * MS, 0);
        b->queue = 1;
        builder_call(b, finish, overlaps ? 6 * MS : 100, 0);
        end();
        ck_assert_int_eq(gain_ms(CHANGE_KERNEL, "a", 0), overlaps ? 6 : 10);
        ck_assert_int_eq(gain_ms(CHANGE_KERNEL, "b", 0), overlaps ? 0 : 4);
    }
}

START_TEST(a_command_that_needs_a_flush_follows_the_host) {
    begin();
    builder_enqueue(b, kernel("a"), 10 * MS + 20 * US, 5 * MS);
    builder_call(b, call("clBuildProgram", OP_BUILD, "main app.c:2"), 10 * MS, 0);
    builder_call(b, call("clFinish", OP_WAIT, "main app.c:3"), 5 * MS + 30 * US, 0);
    end();
    ck_assert_int_eq(gain_ms(CHANGE_HOST, "clBuildProgram", 0), 10);
    ck_assert_uint_eq(on_path_ms("clBuildProgram"), 10);
}

START_TEST(a_call_that_returns_with_a_command_has_waited_for_it) {
    begin();
    builder_enqueue(b, kernel("a"), 100, 10 * MS);
    builder_call(b, call("clReleaseMemObject", OP_FREE, "main app.c:2"), 10 * MS + 20 * US, 0);
    end();
    ck_assert_int_eq(gain_ms(CHANGE_KERNEL, "a", 0.5), 5);
}

START_TEST(the_compiler_of_a_first_launch_stays_when_the_host_gets_ahead) {
    begin();
    uint32_t finish = call("clFinish", OP_WAIT, "main app.c:3");
    builder_enqueue(b, kernel("a"), 100, 50 * MS);
    builder_call(b, call("clFinish", OP_WAIT, "main app.c:2"), 50 * MS + US, 0);
    builder_enqueue(b, kernel("b"), 30 * MS, MS);
    builder_call(b, finish, 31 * MS + US, 0);
    end();
    ck_assert_int_eq(gain_ms(CHANGE_WAIT, "app.c:2", 0), 0);
}

START_TEST(an_event_past_the_limit_is_counted) {
    for (uint64_t past = 0; past < 2; past++) {
        begin();
        uint32_t tick = kernel("tick");
        for (uint64_t i = 0; i < MAX_NAMED_EVENTS + past; i++) builder_run(b, tick, US);
        builder_list(b, 1, 1);
        builder_call(b, call("clWaitForEvents", OP_WAIT, "main app.c:2"), US, 0);
        end();
        const GPtrArray *caveats = predict_in("t", CHANGE_KERNEL, "tick", 0)->caveats;
        ck_assert_uint_eq(caveats->len, past);
        if (past) assert_says(caveats->pdata[0], "1 of the dependencies went past a limit");
    }
}

START_TEST(a_user_event_that_is_never_set_holds_nothing_up) {
    begin();
    builder_list(b, 0, 1);
    builder_enqueue(b, kernel("a"), 5 * MS, 10 * MS);
    builder_call(b, call("clFinish", OP_WAIT, "main app.c:3"), 15 * MS + US, 0);
    end();
    ck_assert_int_eq(gain_ms(CHANGE_KERNEL, "a", 0), 10);
}

START_TEST(an_untimed_command_follows_a_user_event_that_is_set_late) {
    begin();
    builder_list(b, 0, 1);
    builder_call(b, call("clEnqueueWaitForEvents", OP_OTHER_CALL, "main app.c:2"), US, 0);
    builder_enqueue(b, kernel("a"), 5 * MS + 20 * US, 10 * MS);
    builder_call(b, call("clBuildProgram", OP_BUILD, "main app.c:2"), 5 * MS, 0);
    BUILDER_ADD(b, DEPENDENCY, dependency, DEPENDENCY_SET, 1, b->now_ns, 0, 1);
    b->now_ns += MS;
    builder_call(b, call("clFinish", OP_WAIT, "main app.c:3"), 9 * MS + 30 * US, 0);
    end();
    ck_assert_int_eq(gain_ms(CHANGE_HOST, "clBuildProgram", 0), 5);
}

START_TEST(a_wait_between_two_queues_may_be_all_that_keeps_them_apart) {
    begin();
    builder_enqueue(b, kernel("a"), 100, 10 * MS);
    builder_call(b, call("clFinish", OP_WAIT, "main app.c:2"), 10 * MS + US, 0);
    b->queue = new_queue(false);
    builder_enqueue(b, kernel("b"), 100, 4 * MS);
    builder_call(b, call("clFinish", OP_WAIT, "main app.c:3"), 4 * MS + US, 0);
    end();
    const struct prediction *prediction = predict_in("t", CHANGE_WAIT, "app.c:2", 0);
    ck_assert_uint_eq(prediction->predicted_ns / MS, 14);
    ck_assert_uint_eq(prediction->low_ns / MS, 10);
}

START_TEST(the_time_of_a_pause_is_in_the_range) {
    begin();
    builder_enqueue(b, kernel("a"), 100, 10 * MS);
    builder_call(b, call("clFinish", OP_WAIT, "main app.c:2"), 10 * MS + US, 0);
    BUILDER_ADD(b, TIMELINE, timeline, b->now_ns, TIMELINE_PAUSED);
    b->now_ns += 80 * MS;
    end();
    const struct prediction *prediction = predict_in("t", CHANGE_KERNEL, "a", 0.5);
    ck_assert_uint_eq(on_path_ms("(not in the timeline)"), 80);
    ck_assert_uint_eq(prediction->predicted_ns / MS, 85);
    ck_assert_uint_eq(prediction->low_ns / MS, 45);
}

START_TEST(a_hang_is_on_the_path_under_its_call) {
    begin();
    builder_run(b, kernel("a"), MS);
    BUILDER_ADD(b, BLOCKED, blocked, 1, builder_function(b, "clFinish"),
                builder_stack(b, "main app.c:2"), b->now_ns);
    b->now_ns += 50 * MS;
    builder_close(b, END_NOT_YET);
    predict_in("t", CHANGE_KERNEL, "a", 1);
    ck_assert_uint_eq(on_path_ms("clFinish"), 50);
}

/* Each wait returns long before its commands end. Going back over all of those would take hours. */
START_TEST(a_clock_that_races_costs_no_time) {
    enum { COMMANDS = 200000 };
    begin();
    uint32_t tick = kernel("tick"), finish = call("clFinish", OP_WAIT, "main app.c:3");
    for (uint64_t i = 0; i < COMMANDS; i++) {
        builder_enqueue(b, tick, 100 + i * (MS - 200), MS);
        builder_call(b, finish, 100, 0);
    }
    end();
    ck_assert_uint_gt(predict_in("t", CHANGE_KERNEL, "tick", 0.5)->caveats->len, 0);
}

/* ---- The host ---- */

START_TEST(work_between_two_queries_is_no_wait) {
    for (uint64_t queries = 2; queries <= 2000; queries *= 1000) {
        begin();
        builder_enqueue(b, kernel("a"), 100, 9 * MS);
        builder_list(b, 1, 1);
        builder_call(b, call("clGetEventInfo", OP_POLL, "main app.c:2"), 10 * MS, queries);
        end();
        ck_assert_int_eq(gain_ms(CHANGE_KERNEL, "a", 0), queries == 2 ? 0 : 9);
        ck_assert_uint_eq(on_path_ms("(own code)"), queries == 2 ? 10 : 0);
    }
}

/* It makes no traced call, and has something ready every 10 ms. */
START_TEST(a_producer_may_keep_its_pace) {
    begin();
    builder_start_sampling(b);
    uint32_t tick = kernel("tick"), finish = call("clFinish", OP_WAIT, "main app.c:3");
    b->thread = BUILDER_ADD(b, THREAD, thread, .tid = 2);
    builder_sample(b, builder_stack(b, "produce app.c:9"), HOST_RUNNING, 100 * MS);
    b->thread = 1;
    for (int i = 0; i < 10; i++) {
        builder_spend(b, builder_stack(b, "main app.c:2 > pthread_cond_wait /usr/c.c:1"),
                      HOST_BLOCKED, 6 * MS);
        builder_enqueue(b, tick, 100, 4 * MS);
        builder_call(b, finish, 4 * MS + US, 0);
    }
    end();
    ck_assert_uint_ge(predict_in("t", CHANGE_KERNEL, "tick", 0.25)->high_ns / MS, 97);
    ck_assert_uint_le(predict_in("t", CHANGE_KERNEL, "tick", 2)->low_ns / MS, 104);
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(struct change));
    g_array_append_vals(changes, &(struct change){CHANGE_HOST, {"produce"}, 0, ""}, 1);
    assert_says(refusal_of(scratch_path("t"), &(struct options){.changes = changes}),
                "threads that make no OpenCL or MPI call");
}

/* The same line follows `hidden`, which runs beside a kernel, and `exposed`. */
START_TEST(host_time_counts_only_where_the_run_waits_for_it) {
    begin();
    builder_start_sampling(b);
    uint32_t region = BUILDER_ADD(b, REGION, region, .name = string_of("io"));
    uint32_t tick = kernel("tick"), finish = call("clFinish", OP_WAIT, "main app.c:3");
    uint32_t hidden = builder_stack(b, "main app.c:5 > hidden lib/a.c:7"),
             exposed = builder_stack(b, "main app.c:6 > exposed lib/a.c:9");
    for (int i = 0; i < 4; i++) {
        builder_enqueue(b, tick, 100, 30 * MS);
        builder_spend(b, hidden, HOST_RUNNING, 20 * MS);
        builder_call(b, finish, 10 * MS + US, 0);
        BUILDER_ADD(b, REGION_SPAN, region_span, region, 1, b->now_ns, 5 * MS);
        builder_spend(b, exposed, HOST_RUNNING, 20 * MS);
        builder_call(b, finish, US, 0);
    }
    end();
    ck_assert_int_eq(gain_ms(CHANGE_HOST, "hidden", 0), 0);
    ck_assert_int_eq(gain_ms(CHANGE_HOST, "hidden", 2), -40);
    ck_assert_int_eq(gain_ms(CHANGE_HOST, "lib/a.c:9", 0.25), 60);
    ck_assert_int_eq(gain_ms(CHANGE_REGION, "io", 0), 20);
    ck_assert_uint_eq(predict_in("t", CHANGE_HOST, "hidden", 0)->caveats->len, 0);
    ck_assert_uint_eq(on_path_ms("exposed"), 80);
    ck_assert_uint_eq(on_path_ms("hidden"), 0);
}

/* One thread's kernels take turns with another's own time, which may be a wait for it or not. */
START_TEST(threads_that_may_meet_give_a_range) {
    begin();
    uint32_t tick = kernel("tick"), finish = call("clFinish", OP_WAIT, "main app.c:3");
    uint32_t flush = call("clFlush", OP_FLUSH, "main app.c:4"),
             worker = BUILDER_ADD(b, THREAD, thread, .tid = 2);
    for (int i = 0; i < 10; i++) {
        b->thread = worker;
        builder_enqueue(b, tick, 100, 10 * MS);
        builder_call(b, finish, 10 * MS + US, 0);
        b->thread = 1;
        builder_call(b, flush, US, 0);
    }
    end();
    const struct prediction *prediction = predict_in("t", CHANGE_KERNEL, "tick", 0.5);
    ck_assert_uint_eq(prediction->low_ns / MS, 50);
    ck_assert_uint_ge(prediction->high_ns / MS, 90);
    assert_says(prediction->caveats->pdata[0], "outside OpenCL and MPI");
}

/* ---- Ranks ---- */

/* Rank 0 works for 10 ms and rank 1 for 4. Then they meet in this way, and each works for 2 more.
 */
static void write_job(const char *folder, const char *function, struct message_record first,
                      struct message_record second, bool second_waits) {
    g_mkdir(scratch_path(folder), 0700);
    for (uint32_t rank = 0; rank < 2; rank++) {
        b = rank_open(scratch_path(folder), rank, 2, NULL);
        struct message_record message = rank ? second : first;
        message.communicator = rank_communicator(b, (struct ranks){0, 2, 1}, 0);
        uint32_t finish = call("clFinish", OP_WAIT, "main app.c:3");
        builder_enqueue(b, kernel(rank ? "short" : "long"), 100, rank ? 4 * MS : 10 * MS);
        builder_call(b, finish, rank ? 4 * MS + US : 10 * MS + US, 0);
        rank_blocking_call(b, rank_call_site(b, function, "main app.c:5"),
                           rank && second_waits ? 6 * MS + 9 * US : 5 * US, message);
        builder_enqueue(b, kernel(rank ? "last" : "rest"), 100, 2 * MS);
        builder_call(b, finish, 2 * MS + US, 0);
        builder_call(b, rank_call_site(b, "MPI_Finalize", "main app.c:6"),
                     BUILDER_START_NS + 12100 * US + rank - b->now_ns, 0);
        end();
    }
}

START_TEST(the_path_goes_through_the_rank_that_is_waited_for) {
    const struct {
        const char *function;
        struct message_record first, second;
        bool waits;
    } cases[] = {
        {"MPI_Recv", {MESSAGE_SEND, .peer = 1}, {MESSAGE_RECEIVE, .peer = 0}, true},
        {"MPI_Ssend", {MESSAGE_RECEIVE, .peer = 1}, {MESSAGE_SEND, .peer = 0}, true},
        {"MPI_Send", {MESSAGE_RECEIVE, .peer = 1}, {MESSAGE_SEND, .peer = 0}, false},
        {"MPI_Allreduce", {.kind = MESSAGE_ALL}, {.kind = MESSAGE_ALL}, true},
        {"MPI_Bcast", {.kind = MESSAGE_FROM_ROOT}, {.kind = MESSAGE_FROM_ROOT}, true},
        {"MPI_Reduce", {.kind = MESSAGE_TO_ROOT}, {.kind = MESSAGE_TO_ROOT}, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *folder = cases[i].function;
        write_job(folder, folder, cases[i].first, cases[i].second, cases[i].waits);
        ck_assert_int_eq(gain_in_ms(folder, CHANGE_KERNEL, "short", 0), 0);
        ck_assert_int_eq(gain_in_ms(folder, CHANGE_KERNEL, "long", 0), 6);
        ck_assert_int_eq(gain_in_ms(folder, CHANGE_KERNEL, "short", 3), -2);
        ck_assert_int_eq(gain_in_ms(folder, CHANGE_KERNEL, "last", 3), cases[i].waits ? -4 : 0);
        ck_assert_uint_eq(on_path_ms("long"), 10);
        ck_assert_uint_eq(on_path_ms("short"), 0);
    }
}

/* Rank 1 polls for 10 ms, with work in between. */
static void write_polling_job(bool records_all) {
    g_mkdir(scratch_path("job"), 0700);
    for (uint32_t rank = 0; rank < 2; rank++) {
        b = rank_open(scratch_path("job"), rank, 2, NULL);
        uint32_t world = rank_communicator(b, (struct ranks){0, 2, 1}, 0);
        uint32_t site = rank ? call("MPI_Test", OP_MPI_POLL, "main app.c:5")
                             : rank_call_site(b, "MPI_Send", "main app.c:5");
        if (!rank) builder_enqueue(b, kernel("a"), 100, 10 * MS);
        if (!rank) builder_call(b, call("clFinish", OP_WAIT, "main app.c:3"), 10 * MS + US, 0);
        for (int i = 0; rank && i < 100; i++) {
            if (records_all) builder_call(b, site, US, 1);
            b->now_ns += 101 * US;
        }
        rank_blocking_call(b, site, US, (struct message_record){rank, world, .peer = !rank});
        end();
    }
}

START_TEST(a_loop_of_polls_waits_for_its_partner) {
    for (int records_all = 0; records_all < 2; records_all++) {
        write_polling_job(records_all);
        ck_assert_int_eq(gain_in_ms("job", CHANGE_KERNEL, "a", 0.2), 8);
        ck_assert_uint_eq(on_path_ms("a"), 10);
        ck_assert_uint_ge(path_of(profile)->prediction->high_ns, 9800 * US);
    }
    g_unlink(scratch_path("job/trace.1.bin"));
    ck_assert_uint_eq(predict_in("job", CHANGE_KERNEL, "a", 0.2)->high_ns / MS, 10);
}

/* ---- Advice ---- */

static uint64_t saving_ms(const char *rule) {
    FOR_EACH_IN (const struct finding, finding, advice_of(profile)->findings)
        if (strcmp(finding->rule, rule) == 0) return (finding->saving_ns + MS / 2) / MS;
    return 0;
}

/* Groups of 16 fill half of the lanes. */
START_TEST(a_kernel_gets_advice_only_as_far_as_it_is_on_the_path) {
    for (uint64_t beside_ms = 0; beside_ms <= 12; beside_ms += 4) {
        begin();
        uint32_t odd = builder_site(
            b, "clEnqueueNDRangeKernel",
            (struct site_record){.op = OP_KERNEL,
                                 .kernel = BUILDER_ADD(b, KERNEL, kernel, .name = string_of("odd")),
                                 .dimensions = 1,
                                 .global = {1024},
                                 .local = {16},
                                 .preferred_multiple = 32});
        uint32_t other = kernel("other"), second = new_queue(false),
                 await = call("clWaitForEvents", OP_WAIT, "main app.c:2");
        for (int i = 0; i < 10; i++) {
            b->queue = second;
            builder_enqueue(b, other, 200, beside_ms * MS + US);
            b->queue = 1;
            builder_enqueue(b, odd, 100, 10 * MS);
            builder_list(b, 1, b->numbers[1]);
            builder_list(b, second, b->numbers[second]);
            builder_call(b, await, MAX(beside_ms, 10) * MS + 2 * US, 0);
        }
        end();
        predict_in("t", CHANGE_KERNEL, "odd", 1);
        ck_assert_uint_eq(saving_ms("work-group"), beside_ms == 12 ? 0 : beside_ms == 8 ? 20 : 50);
    }
}

/* Either piece of advice lets the host's 2 ms pass beside the kernel. */
START_TEST(savings_that_overlap_count_once_together) {
    begin();
    uint32_t tick = kernel("tick"), finish = call("clFinish", OP_WAIT, "main app.c:3");
    for (int i = 0; i <= 20; i++) {
        if (i) b->now_ns += 2 * MS;
        builder_enqueue(b, tick, 500 * US, 4 * MS);
        builder_call(b, finish, 4500 * US, 0);
    }
    end();
    predict_in("t", CHANGE_KERNEL, "tick", 1);
    ck_assert_uint_eq(saving_ms("starved-device"), 40);
    ck_assert_uint_eq(saving_ms("wait-per-launch"), 50);
    ck_assert_uint_eq((advice_of(profile)->saving_ns + MS / 2) / MS, 50);
    assert_says(profile_output("text", profile, NULL), "All of these together save up to 50.0 ms.");
}

START_TEST(a_round_trip_through_maps_is_one_too) {
    for (int maps = 1; maps <= 2; maps++) {
        begin();
        uint32_t tick = kernel("tick"), sites[2][2];
        for (int i = 0; i < 4; i++)
            sites[i / 2][i % 2] =
                builder_site(b, i / 2 ? "clEnqueueUnmapMemObject" : "clEnqueueMapBuffer",
                             (struct site_record){
                                 .op = i / 2 ? OP_UNMAP : OP_MAP,
                                 .blocking = i < 2,
                                 .stack = builder_stack(b, intern_printf("main app.c:%d", 2 + i))});
        b->bytes = 1 << 20;
        for (int round = 0; round <= 10; round++) {
            builder_enqueue(b, tick, 100, 4 * MS);
            builder_enqueue(b, sites[0][0], 4 * MS + 100, US);
            b->now_ns += 4 * MS + 2 * US;
            if (maps > 1) builder_run(b, sites[0][1], US);
            if (round == 10) break;
            b->now_ns += 5 * MS;
            for (int i = 0; i < maps; i++) builder_run(b, sites[1][i], US);
        }
        end();
        predict_in("t", CHANGE_KERNEL, "tick", 1);
        ck_assert_uint_eq(saving_ms("round-trip"), 50);
    }
}

SUITE_MAIN("path", a_clock_that_races_costs_no_time,
           an_untimed_command_follows_a_user_event_that_is_set_late,
           a_wait_between_two_queues_may_be_all_that_keeps_them_apart,
           the_time_of_a_pause_is_in_the_range, a_hang_is_on_the_path_under_its_call,
           work_between_two_queries_is_no_wait, a_producer_may_keep_its_pace,
           a_loop_of_polls_waits_for_its_partner, a_prediction_is_the_time_of_the_changed_program,
           kernels_overlap_only_on_a_device_that_has_shown_that_they_can,
           a_command_that_needs_a_flush_follows_the_host,
           a_call_that_returns_with_a_command_has_waited_for_it,
           the_compiler_of_a_first_launch_stays_when_the_host_gets_ahead,
           an_event_past_the_limit_is_counted, a_user_event_that_is_never_set_holds_nothing_up,
           host_time_counts_only_where_the_run_waits_for_it, threads_that_may_meet_give_a_range,
           the_path_goes_through_the_rank_that_is_waited_for,
           a_kernel_gets_advice_only_as_far_as_it_is_on_the_path,
           savings_that_overlap_count_once_together, a_round_trip_through_maps_is_one_too)
