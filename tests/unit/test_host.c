/* Host time, on traces whose samples and right answers are known. */
#include "analyzer/base/each.h"
#include "analyzer/explain/explain.h"
#include "analyzer/host/host.h"
#include "analyzer/json/load.h"
#include "analyzer/json/store.h"
#include "analyzer/read/reduce.h"
#include "format/codec.h"
#include "tests/support/builder.h"
#include "tests/support/job.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

#define US UINT64_C(1000)
#define MS UINT64_C(1000000)

static struct builder *b;
static struct profile *profile;
static uint32_t launch, finish;

static void begin_unsampled(const char *name) {
    b = builder_open(scratch_path(name), NULL);
    launch = builder_kernel_site(b, "advect", builder_stack(b, "main app.c:9"));
    finish = builder_site(b, "clFinish", (struct site_record){.op = OP_WAIT});
}

static void begin(void) {
    begin_unsampled("t");
    builder_start_sampling(b);
}

static void read_back(void) {
    builder_close(b, END_EXIT);
    profile_free(profile);
    profile = profile_of(scratch_path(""), NULL);
}

static uint32_t code(const char *function) {
    return builder_stack(b, intern_printf("main app.c:5 > %s app.c:20", function));
}

static void spend(const char *function, enum host_state state, uint64_t time_ns) {
    builder_spend(b, code(function), state, time_ns);
}

/* A kernel and the wait for it, which take that long in all. */
static void step(uint64_t time_ns) {
    builder_sample(b, 0, HOST_BLOCKED, time_ns);
    builder_enqueue(b, launch, 100, time_ns - 100);
    builder_call(b, finish, time_ns - 100, 0);
}

static uint32_t new_thread(const char *name, enum thread_owner owner) {
    return BUILDER_ADD(b, THREAD, thread, .name = string_of(name), .owner = owner);
}

static struct host_figures sum_in(enum host_list list, const char *function) {
    struct host_figures sum = {0};
    FOR_EACH (const struct host_row, row, host_rows(profile, list))
        if (!function || stack_user_frame(row->stack)->function == intern_text(function))
            host_figures_add(&sum, &row->figures);
    return sum;
}

static struct host_figures of(const char *function) {
    return sum_in(HOST_PROGRAM, function);
}

static const char *table(const char *name) {
    return profile_output("text", profile, &(struct options){.table = (char *)name});
}

static void write_loop(void) {
    spend("load", HOST_BLOCKED, 200 * MS);
    for (int i = 0; i < 10; i++) {
        spend("prepare", HOST_RUNNING, 20 * MS);
        spend("prepare", HOST_KERNEL, 6 * MS);
        spend("prepare", HOST_PREEMPTED, 4 * MS);
        spend("receive", HOST_BLOCKED, 20 * MS);
        step(20 * MS);
    }
    spend("save", HOST_RUNNING, 100 * MS);
}

START_TEST(time_outside_calls_is_all_accounted_for) {
    begin();
    write_loop();
    read_back();
    ck_assert_uint_eq(of("prepare").running_ns, 300 * MS);
    ck_assert_uint_eq(of("prepare").system_ns, 60 * MS);
    ck_assert_uint_eq(of("prepare").preempted_ns, 40 * MS);
    ck_assert_uint_eq(of("receive").blocked_ns, 200 * MS);
    struct host_figures all = of(NULL);
    ck_assert_uint_eq(host_total_ns(&all), 800 * MS);
    ck_assert_uint_eq(all.rest_running_ns + all.rest_blocked_ns,
                      explanation_of(profile)->run.part_ns[PART_REST]);
    /* A device misses no work before its first command, or after its last. */
    ck_assert_uint_eq(of("prepare").device_idle_ns, 270 * MS);
    ck_assert_uint_eq(all.device_idle_ns, 450 * MS);
}

START_TEST(the_report_names_the_code) {
    begin();
    write_loop();
    read_back();
    assert_says(table("account"), "running prepare (app.c:20) ~300 ms ~30%");
    assert_says(table("account"), "blocked in load (app.c:20) ~200 ms ~20%");
    assert_says(table("host"), "prepare (app.c:20) ~38% ~300 ms ~270 ms ~40.0 ms ~60.0 ms");
    assert_says(table("idle"), "running prepare (app.c:20) ~270 ms blocked in receive");
    assert_says(table("advice"), "~60% running prepare (app.c:20), ~40% blocked in receive");
}

START_TEST(code_beside_a_kernel_is_neither_idle_time_nor_the_rest) {
    begin();
    builder_enqueue(b, launch, 100, 130 * MS - 100);
    spend("wait", HOST_BLOCKED, 250 * MS - 100);
    step(10 * MS);
    read_back();
    ck_assert_uint_eq(of("wait").blocked_ns, 250 * MS);
    ck_assert_uint_eq(of("wait").device_idle_ns, 120 * MS);
    ck_assert_uint_eq(of("wait").rest_blocked_ns, 120 * MS);
}

START_TEST(nor_is_code_while_a_launch_is_under_way) {
    begin();
    step(10 * MS);
    builder_enqueue(b, launch, 50 * MS, 10 * MS);
    spend("meanwhile", HOST_RUNNING, 55 * MS);
    step(10 * MS);
    read_back();
    ck_assert_uint_eq(of("meanwhile").running_ns, 55 * MS);
    ck_assert_uint_eq(of("meanwhile").device_idle_ns + of("meanwhile").rest_running_ns, 0);
}

/* Every sample overlaps calls, and the first function always follows one. */
START_TEST(code_that_is_shorter_than_a_sample_gets_its_share) {
    begin();
    uint32_t first = code("first"), second = code("second");
    for (int i = 0; i < 10000; i++) {
        builder_spend(b, first, HOST_RUNNING, 100 * US);
        builder_spend(b, second, HOST_RUNNING, 200 * US);
        step(71 * US);
    }
    read_back();
    ck_assert_double_eq_tol((double)of("first").device_idle_ns, 1e9, 1e7);
    ck_assert_double_eq_tol((double)of("second").device_idle_ns, 2e9, 1e7);
}

START_TEST(a_gap_goes_to_the_thread_that_ends_it) {
    begin();
    step(10 * MS);
    builder_sample(b, code("join"), HOST_BLOCKED, 100 * MS);
    b->thread = new_thread("pool", OWNER_PROGRAM);
    builder_sample(b, code("park"), HOST_BLOCKED, 100 * MS);
    b->thread = new_thread("pocl", OWNER_DRIVER);
    builder_sample(b, 0, HOST_RUNNING, 100 * MS);
    b->now_ns += 30 * MS;
    b->thread = new_thread("worker", OWNER_PROGRAM);
    spend("feed", HOST_RUNNING, 70 * MS);
    step(10 * MS);
    read_back();
    ck_assert_uint_eq(of("feed").device_idle_ns, 70 * MS);
    ck_assert_uint_eq(of(NULL).device_idle_ns, 70 * MS);
    ck_assert_uint_eq(of(NULL).running_ns, 70 * MS);
    ck_assert_uint_eq(of("join").rest_blocked_ns, 30 * MS);
    ck_assert_uint_eq(of("park").standby_ns, 100 * MS);
    ck_assert_uint_eq(of("park").rest_blocked_ns, 0);
    ck_assert_uint_eq(sum_in(HOST_DRIVER, NULL).running_ns, 100 * MS);
    ck_assert_uint_eq(profile_process_sum(profile).threads, 2);
    assert_says(table("host"), "of a driver or of MPI used ~100 ms");
    ck_assert_ptr_null(strstr(table("host"), "park"));
}

START_TEST(time_in_which_two_devices_are_idle_counts_once) {
    begin();
    uint32_t device = BUILDER_ADD(b, DEVICE, device, .ordinal = 1);
    uint32_t queue = BUILDER_ADD(b, QUEUE, queue, .device = device);
    uint32_t other =
        builder_site(b, "clEnqueueTask", (struct site_record){.op = OP_KERNEL, .device = device});
    for (int round = 0; round < 2; round++) {
        b->queue = 1;
        builder_enqueue(b, launch, 100, 10 * MS - 100);
        b->queue = queue;
        builder_enqueue(b, other, 100, 30 * MS - 200);
        spend(round ? "after" : "work", HOST_RUNNING, 100 * MS - 200);
    }
    read_back();
    ck_assert_uint_eq(of("work").device_idle_ns, 90 * MS);
    ck_assert_uint_eq(sum_in(HOST_GAPS, "work").running_ns, (90 + 70) * MS);
}

START_TEST(a_gap_with_an_untimed_command_is_not_idle) {
    begin();
    step(10 * MS);
    spend("before", HOST_RUNNING, 10 * MS);
    BUILDER_ADD(b, COMMAND, command, launch, 1, 1, COMMAND_UNTIMED, .enter_ns = b->now_ns,
                .return_ns = b->now_ns);
    spend("after", HOST_RUNNING, 10 * MS);
    step(10 * MS);
    read_back();
    ck_assert_uint_eq(of(NULL).running_ns, 20 * MS);
    ck_assert_uint_eq(of(NULL).device_idle_ns, 0);
}

START_TEST(calls_that_have_no_record_are_not_the_programs_code) {
    begin();
    builder_spend(b, 0, HOST_RUNNING, 60 * MS);
    builder_sample(b, code("nap"), HOST_BLOCKED, 40 * MS);
    builder_call(b, builder_site(b, "clGetEventInfo", (struct site_record){.op = OP_POLL}), 40 * MS,
                 9);
    read_back();
    ck_assert_uint_eq(host_rows(profile, HOST_PROGRAM)->len, 0);
    assert_says(table("account"), "in other OpenCL calls, or in clprof ~60.0 ms ~60%");
}

START_TEST(a_helper_is_split_by_its_callers) {
    begin();
    builder_spend(b, builder_stack(b, "main a.c:1 > sort a.c:2 > swap a.c:9"), HOST_RUNNING,
                  60 * MS);
    builder_spend(b, builder_stack(b, "main a.c:3 > mix a.c:4 > swap a.c:9"), HOST_RUNNING,
                  30 * MS);
    builder_spend(b, builder_stack(b, "main a.c:5 > get a.c:6 > recv /usr/io.c:1 > x /usr/io.c:2"),
                  HOST_BLOCKED, 10 * MS);
    read_back();
    assert_says(table("account"), "running sort > swap (a.c:9) ~60.0 ms");
    assert_says(table("account"), "running mix > swap (a.c:9) ~30.0 ms");
    assert_says(table("account"), "blocked in get (a.c:6) > recv ~10.0 ms");
}

START_TEST(a_window_cuts_a_long_sample) {
    begin();
    write_loop();
    builder_close(b, END_EXIT);
    profile = profile_of(scratch_path("t"),
                         &(struct options){.filters = {.from_ns = 20 * MS, .to_ns = 50 * MS + 1}});
    ck_assert_uint_eq(of(NULL).blocked_ns, 30 * MS);
    ck_assert_uint_eq(of(NULL).running_ns, 0);
}

START_TEST(what_the_samples_lack_is_said) {
    begin_unsampled("t");
    b->now_ns += 300 * MS;
    builder_start_sampling(b);
    write_loop();
    b->checkpoint.lost_samples = 7;
    read_back();
    assert_says(table("account"),
                "The first 300 ms have no host samples. 7 host samples were lost.");

    begin_unsampled("t");
    BUILDER_ADD(b, SAMPLING, sampling, .rate = 1000, .refusal = REFUSAL_PARANOID, .detail = 4);
    step(MS);
    read_back();
    assert_says(table("account"), "No host samples: lower kernel.perf_event_paranoid from 4 to 2");
    assert_says(table("account"), "=timer");
    ck_assert_ptr_null(strstr(profile_output("json", profile, NULL), "\"host\": ["));
}

START_TEST(processes_merge_in_any_order_and_survive_json) {
    for (int i = 0; i < 3; i++) {
        begin_unsampled(intern_printf("trace.%d.bin", i));
        builder_start_sampling(b);
        spend(i ? "second" : "first", HOST_RUNNING, 50 * MS);
        write_loop();
        builder_close(b, END_EXIT);
    }
    const char *paths[] = {scratch_path("trace.2.bin"), scratch_path("trace.0.bin"),
                           scratch_path("trace.1.bin"), NULL};
    g_autoptr(scoped_profile) shuffled =
        profile_read((char **)paths, &(struct options){.jobs = 3}, NULL);
    profile = profile_of(scratch_path(""), &(struct options){.jobs = 1});
    const char *json = profile_output("json", profile, NULL);
    ck_assert(json == profile_output("json", shuffled, NULL));
    ck_assert_uint_eq(of("second").running_ns, 100 * MS);
    assert_says(table("account"), "running prepare (app.c:20) ~300 ms");

    json_auto_t *saved = profile_save(profile);
    g_autoptr(scoped_profile) loaded = profile_load(saved, analyses, NULL);
    json_auto_t *again = profile_save(loaded);
    ck_assert(json_equal(json_object_get(json_object_get(saved, "results"), "host"),
                         json_object_get(json_object_get(again, "results"), "host")));

    g_file_set_contents(scratch_path("p.json"), json, -1, NULL);
    const char *const names[] = {"account", "host", "idle", "advice"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        ck_assert_str_eq(
            output_of("text", scratch_path("p.json"), &(struct options){.table = (char *)names[i]}),
            table(names[i]));
}

START_TEST(a_late_rank_is_named_with_its_slow_function) {
    for (uint32_t rank = 0; rank < 3; rank++) {
        begin_unsampled(intern_printf("trace.%u.bin", rank));
        builder_start_sampling(b);
        BUILDER_ADD(b, RANK, rank, rank, 3, string_of("MPI"));
        uint32_t reduce = builder_site(b, "MPI_Allreduce", (struct site_record){.op = OP_MPI});
        uint32_t world = rank_communicator(b, (struct ranks){0, 3, 1}, 0);
        for (int i = 0; i < 10; i++) {
            spend("common", HOST_RUNNING, 80 * MS);
            spend("boundary", HOST_RUNNING, rank == 1 ? 50 * MS : 10 * MS);
            rank_blocking_call(b, reduce, rank == 1 ? MS : 41 * MS,
                               (struct message_record){MESSAGE_ALL, world, .number = i});
        }
        builder_close(b, END_EXIT);
    }
    profile = profile_of(scratch_path(""), NULL);
    assert_says(table("advice"), "Give rank 1 less work");
    assert_says(table("advice"), "boundary (app.c");
    assert_says(table("advice"), ": ~50.0 ms against ~10.0 ms");
}

SUITE_MAIN("host", a_late_rank_is_named_with_its_slow_function,
           time_outside_calls_is_all_accounted_for, the_report_names_the_code,
           code_beside_a_kernel_is_neither_idle_time_nor_the_rest,
           nor_is_code_while_a_launch_is_under_way,
           code_that_is_shorter_than_a_sample_gets_its_share, a_gap_goes_to_the_thread_that_ends_it,
           time_in_which_two_devices_are_idle_counts_once,
           a_gap_with_an_untimed_command_is_not_idle,
           calls_that_have_no_record_are_not_the_programs_code, a_helper_is_split_by_its_callers,
           a_window_cuts_a_long_sample, what_the_samples_lack_is_said,
           processes_merge_in_any_order_and_survive_json)
