/* The reader takes any bytes: it reports what is intact, and says what is not. */
#include "analyzer/profile/group.h"
#include "analyzer/table/table.h"
#include "analyzer/trace/open.h"
#include "tests/support/builder.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

enum { CHUNKS = 4, PER_CHUNK = 5, LAUNCHES = CHUNKS * PER_CHUNK, LAUNCH_NS = 1000 };

static GBytes *whole_trace(void) {
    struct builder *builder = builder_open(scratch_path("whole"), NULL);
    uint32_t site = builder_kernel_site(builder, "tick", builder_stack(builder, "main a.c:1"));
    for (int i = 1; i <= LAUNCHES; i++) {
        builder_run(builder, site, LAUNCH_NS);
        if (i % PER_CHUNK == 0) builder_flush(builder);
    }
    builder_close(builder, END_EXIT);
    char *bytes;
    gsize size;
    ck_assert(g_file_get_contents(scratch_path("whole"), &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}

static const char *file_with(const void *data, size_t size) {
    const char *path = scratch_path("changed");
    remove(path);
    ck_assert(g_file_set_contents_full(path, data, (gssize)size, 0, 0600, NULL));
    return path;
}

/* The launches that are reported, each of which must be right. */
static uint64_t launches_in(const struct profile *profile) {
    struct figures sum = rows_sum(profile->rows, ROWS_ALL);
    ck_assert_uint_eq(sum.time.sum_ns, sum.count * LAUNCH_NS);
    ck_assert_uint_le(profile->rows->len, 1);
    if (!sum.count) return 0;
    const struct site *site = ((const struct row *)profile->rows->pdata[0])->site;
    ck_assert_str_eq(site->kernel->name, "tick");
    ck_assert_str_eq(site->stack->frames[0]->function, "main");
    return sum.count;
}

START_TEST(a_trace_cut_at_any_byte_reports_its_whole_chunks) {
    g_autoptr(GBytes) bytes = whole_trace();
    size_t size = g_bytes_get_size(bytes), clean_cuts = 0;
    uint64_t before = 0;
    for (size_t cut = 1; cut <= size; cut++) {
        g_autoptr(scoped_profile) profile =
            profile_of(file_with(g_bytes_get_data(bytes, NULL), cut), NULL);
        uint64_t count = launches_in(profile);
        struct process sum = profile_process_sum(profile);
        ck_assert(count == before || count == before + PER_CHUNK);
        ck_assert(sum.complete == (cut == size) && !sum.damaged_chunks);
        clean_cuts += !profile->warnings->len;
        before = count;
    }
    ck_assert_uint_eq(before, LAUNCHES);
    /* After each chunk: two of definitions, and the last checkpoint's. */
    ck_assert_uint_eq(clean_cuts, CHUNKS + 3);
}

START_TEST(a_damaged_byte_costs_its_chunk_and_gets_a_warning) {
    g_autoptr(GBytes) bytes = whole_trace();
    size_t size = g_bytes_get_size(bytes);
    g_autofree uint8_t *copy = g_memdup2(g_bytes_get_data(bytes, NULL), size);
    for (size_t at = TRACE_HEADER_SIZE; at < size; at++) {
        copy[at] ^= 0x41;
        g_autoptr(scoped_profile) profile = profile_of(file_with(copy, size), NULL);
        copy[at] ^= 0x41;
        uint64_t count = launches_in(profile);
        ck_assert(count == LAUNCHES || count == LAUNCHES - PER_CHUNK);
        ck_assert_uint_eq(profile->warnings->len, 1);
        ck_assert(count == LAUNCHES || profile_process_sum(profile).damaged_chunks == 1);
    }
}

START_TEST(a_trace_appended_to_another_is_not_counted_twice) {
    g_autoptr(GBytes) bytes = whole_trace();
    g_autoptr(GByteArray) twice = g_byte_array_new();
    for (int i = 0; i < 2; i++)
        g_byte_array_append(twice, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_autoptr(scoped_profile) profile = profile_of(file_with(twice->data, twice->len), NULL);
    ck_assert_uint_eq(launches_in(profile), LAUNCHES);
    ck_assert_uint_eq(profile->warnings->len, 1);
    assert_says(profile->warnings->pdata[0], "traces of several processes; only the first is read");
}

START_TEST(unusable_files_are_refused_by_name_and_cause) {
    assert_says(refusal_of(scratch_path("absent"), NULL), "absent: No such file");
    assert_says(refusal_of(file_with("", 0), NULL), "changed: the file is empty");
    assert_says(refusal_of(file_with("#!/bin/sh", 9), NULL), "changed: not a clprof trace");
    assert_says(refusal_of(file_with("{\"a\": 1}", 8), NULL), "not a clprof profile");
    assert_says(refusal_of(file_with("{\"a\":\n,", 7), NULL), "changed:2: not valid JSON");
    assert_says(refusal_of(file_with("{\"schema\":2}", 12), NULL), "schema 2 is newer");
    assert_says(refusal_of(scratch_path(""), NULL), "no traces in this folder");

    uint8_t header[TRACE_HEADER_SIZE];
    trace_header_write(header);
    header[8]++;
    assert_says(refusal_of(file_with(header, sizeof header), NULL), "header is damaged");
    header[12]--;
    assert_says(refusal_of(file_with(header, sizeof header), NULL), "format version 3 is newer");
}

START_TEST(records_past_a_limit_are_counted_and_left_out) {
    struct builder *b = builder_open(scratch_path("limits"), NULL);
    uint32_t site = builder_kernel_site(b, "tick", builder_stack(b, "main a.c:1"));
    builder_run(b, site, LAUNCH_NS);
    builder_run(b, site + 1, LAUNCH_NS);
    builder_call(b, site, 5, 0);
    BUILDER_ADD(b, REGION_TOTAL, region_total, .region = 9, .count = 1);
    builder_close(b, END_EXIT);
    g_autoptr(scoped_profile) profile = profile_of(scratch_path("limits"), NULL);
    ck_assert_uint_eq(launches_in(profile), 1);
    ck_assert_uint_eq(profile_process_sum(profile).lost_records, 3);
    assert_says(profile->warnings->pdata[0], "left out 3 records");
}

START_TEST(ids_depths_and_sizes_are_bounded) {
    struct builder *b = builder_open(scratch_path("limits"), NULL);
    BUILDER_ADD(b, STACK, stack, .id = TRACE_MAX_ID);
    BUILDER_ADD(b, TEXT, text, .size = TRACE_MAX_TEXT + 1);
    static const uint8_t frames[4 * TRACE_MAX_FRAMES];
    BUILDER_ADD(b, STACK, stack, .frames = {frames, sizeof frames});
    for (uint32_t id = 1; id <= TRACE_MAX_REGION_DEPTH + 1; id++)
        BUILDER_ADD(b, REGION, region, .parent = id - 1, .name = string_of("r"));
    builder_close(b, END_EXIT);
    struct trace *trace = trace_open(scratch_path("limits"), &(struct options){0}, NULL);
    ck_assert_uint_eq(trace->stack_count, 2);
    ck_assert(trace->stacks[1]->depth == TRACE_MAX_FRAMES && trace->stacks[1]->cut);
    ck_assert_ptr_nonnull(trace->regions[TRACE_MAX_REGION_DEPTH]);
    ck_assert_ptr_null(trace->regions[TRACE_MAX_REGION_DEPTH + 1]);
    ck_assert_uint_eq(trace->bad_definitions, 2 * 2 + 1); /* definitions stand twice */
    trace_close(trace);
}

/* An untimed command can take four bytes, which fills a batch to its last place. */
START_TEST(the_shortest_records_are_all_read_and_filtered) {
    enum { COMMANDS = 40000 };
    struct builder *b = builder_open(scratch_path("short"), NULL);
    uint32_t stack = builder_stack(b, "main a.c:1");
    uint32_t sites[] = {builder_kernel_site(b, "tick", stack),
                        builder_kernel_site(b, "tock", stack)};
    for (int i = 0; i < COMMANDS; i++)
        BUILDER_ADD(b, COMMAND, command, .site = sites[i % 4 == 0], .thread = 1, .queue = 1,
                    .state = COMMAND_UNTIMED, .enter_ns = b->now_ns, .return_ns = b->now_ns);
    builder_close(b, END_EXIT);
    const struct options options = {.filters.kernels = (char *[]){"tock", NULL}};
    g_autoptr(scoped_profile) profile = profile_of(scratch_path("short"), &options);
    ck_assert_uint_eq(profile_process_sum(profile).commands, COMMANDS);
    ck_assert_uint_eq(rows_sum(profile->rows, ROWS_ALL).untimed, COMMANDS / 4);
}

/* Checking each of these would take 13 GB of checksums, and run into the suite's time limit. */
START_TEST(a_file_of_false_sync_marks_is_given_up) {
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    uint8_t header[TRACE_HEADER_SIZE];
    trace_header_write(header);
    g_byte_array_append(bytes, header, sizeof header);
    for (int i = 0; i < 200000; i++)
        g_byte_array_append(bytes, (const uint8_t *)CHUNK_SYNC "checksum\x00\xff\2\0\0\0\0", 20);
    g_autoptr(scoped_profile) profile = profile_of(file_with(bytes->data, bytes->len), NULL);
    assert_says(profile->warnings->pdata[0], "is damaged");
}

SUITE_MAIN("reader", a_trace_cut_at_any_byte_reports_its_whole_chunks,
           a_damaged_byte_costs_its_chunk_and_gets_a_warning,
           a_trace_appended_to_another_is_not_counted_twice,
           unusable_files_are_refused_by_name_and_cause,
           records_past_a_limit_are_counted_and_left_out, ids_depths_and_sizes_are_bounded,
           the_shortest_records_are_all_read_and_filtered, a_file_of_false_sync_marks_is_given_up)
