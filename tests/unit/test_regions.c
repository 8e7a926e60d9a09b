/* The analysis of regions, on synthetic traces. */
#include "analyzer/json/load.h"
#include "analyzer/json/store.h"
#include "analyzer/read/reduce.h"
#include "analyzer/regions/json.h"
#include "analyzer/regions/regions.h"
#include "analyzer/regions/rows.h"
#include "tests/support/builder.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

#include <glib/gstdio.h>

static char *paths[3];
static struct options options;

static struct builder *new_trace(void) {
    uint32_t number = g_strv_length(paths);
    g_close(g_file_open_tmp("regions-XXXXXX.bin", &paths[number], NULL), NULL);
    return builder_open(paths[number], &(struct process_record){.pid = 10 + number});
}

static uint32_t add_region(struct builder *b, uint32_t parent, const char *name) {
    return BUILDER_ADD(b, REGION, region, .parent = parent, .name = {name, strlen(name)});
}

static uint32_t write_site(struct builder *b, uint32_t region) {
    return builder_site(b, "clEnqueueWriteBuffer",
                        (struct site_record){.op = OP_WRITE, .region = region});
}

#define ADD_TOTAL(b, ...) BUILDER_ADD(b, REGION_TOTAL, region_total, .thread = 1, __VA_ARGS__)

/* Also sends the profile through the form in which it travels between processes. */
static struct profile *reduce_and_carry(const GPtrArray *files, const struct options *chosen,
                                        GError **error) {
    struct profile *profile = reduce_files(files, chosen, error);
    json_t *saved = profile_save(profile);
    profile_free(profile);
    profile = profile_load(saved, analyses, error);
    json_decref(saved);
    return profile;
}

static struct profile *read_traces(void) {
    options.cluster.reduce = reduce_and_carry;
    struct profile *profile = profile_read(paths, &options, NULL);
    for (char **path = paths; *path; path++) g_unlink(*path);
    ck_assert_ptr_nonnull(profile);
    return profile;
}

static const struct region_row *row_named(const struct profile *profile, const char *name) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, profile_result(profile, &regions_analysis));
    for (void *region, *row; g_hash_table_iter_next(&iterator, &region, &row);)
        if (strcmp(((struct region *)region)->name, name) == 0) return row;
    ck_abort_msg("no region %s", name);
    return NULL;
}

static const char *text_of(const struct profile *profile) {
    return profile_output("text", profile, &options);
}

START_TEST(processes_merge_by_path_and_children_add_up) {
    for (uint64_t scale = 1; scale <= 2; scale++) {
        struct builder *b = new_trace();
        if (scale == 2) add_region(b, 0, "shifts the ids");
        uint32_t outer = add_region(b, 0, "outer"), inner = add_region(b, outer, "inner");
        builder_run(b, write_site(b, outer), 10 * scale);
        builder_run(b, write_site(b, inner), 100 * scale);
        ADD_TOTAL(b, .region = outer, .total_ns = 400, .open = 1);
        ADD_TOTAL(b, .region = inner, .count = 2, .total_ns = 300, .min_ns = 100 / scale,
                  .max_ns = 300 - 100 / scale, .bytes = 8);
        if (scale == 1)
            ADD_TOTAL(b, .region = outer, .count = 1, .total_ns = 100, .open = -1, .min_ns = 500,
                      .max_ns = 500);
        builder_close(b, END_EXIT);
    }
    struct profile *profile = read_traces();
    const struct region_row *outer = row_named(profile, "outer");
    const struct region_row *inner = row_named(profile, "inner");
    ck_assert(outer->count == 2 && outer->open == 1 && outer->threads == 2);
    ck_assert(outer->wall_ns == 900 && outer->min_ns == 500 && outer->bytes == 16);
    ck_assert(outer->device_ns == 330 && outer->device_self_ns == 30 && outer->commands == 4);
    ck_assert(inner->count == 4 && inner->min_ns == 50 && inner->max_ns == 250);
    profile_free(profile);
}

START_TEST(an_interval_takes_only_its_own_threads_commands) {
    struct builder *b = new_trace();
    uint32_t whole = add_region(b, 0, "whole"), part = add_region(b, 0, "part");
    uint32_t site = write_site(b, 0), other = BUILDER_ADD(b, THREAD, thread, .tid = 2);
    builder_run(b, site, 1);
    uint64_t begin_ns = (b->now_ns += 1000) - 1;
    builder_run(b, site, 20);
    b->thread = other;
    builder_run(b, site, 300);
    b->thread = 1;
    for (uint32_t region = whole; region <= part; region++) {
        BUILDER_ADD(b, REGION_SPAN, region_span, region, 1, begin_ns, b->now_ns - begin_ns);
        ADD_TOTAL(b, .region = region, .count = region == whole ? 1 : 2, .interval = 1);
    }
    b->now_ns += 1000;
    builder_run(b, site, 4000);
    builder_close(b, END_EXIT);
    struct profile *profile = read_traces();
    ck_assert_uint_eq(row_named(profile, "whole")->device_ns, 20);
    ck_assert(!row_named(profile, "whole")->device_incomplete);
    ck_assert_ptr_nonnull(strstr(text_of(profile), ">20 ns"));
    profile_free(profile);
}

START_TEST(a_cut_table_keeps_the_ancestors_of_the_device_time) {
    struct builder *b = new_trace();
    for (uint64_t i = 0; i < 100; i++) {
        char name[8];
        g_snprintf(name, sizeof name, "r%d", (int)i);
        ADD_TOTAL(b, .region = add_region(b, 0, name), .count = 1, .total_ns = 1000 + i);
    }
    builder_run(b, write_site(b, add_region(b, add_region(b, 0, "parent"), "\033[2J")), 1000000);
    builder_close(b, END_EXIT);
    options.top = 3;
    struct profile *profile = read_traces();
    const char *text = text_of(profile);
    ck_assert_msg(strstr(text, "parent") && strstr(text, "[2J") && strstr(text, "r99") &&
                      !strstr(text, "r98") && strstr(text, "99 more") && !strchr(text, '\033'),
                  "%s", text);
    profile_free(profile);
}

START_TEST(host_times_in_a_window_are_called_approximate) {
    struct builder *b = new_trace();
    ADD_TOTAL(b, .region = add_region(b, 0, "step"), .count = 1, .total_ns = 1000);
    builder_close(b, END_EXIT);
    struct profile *profile = read_traces();
    ck_assert_ptr_null(strstr(text_of(profile), "approximate"));
    options.filters.to_ns = 1000000;
    ck_assert_ptr_nonnull(strstr(text_of(profile), "approximate"));
    profile_free(profile);
}

START_TEST(a_stored_profile_may_hold_anything) {
    json_t *document = json_loads("{\"regions\": [1, {}, {\"path\": [2]}, {\"path\": []},"
                                  "{\"path\": [\"a\", \"b\"], \"count\": \"x\", \"wall_ns\": 5}]}",
                                  0, NULL);
    GHashTable *regions = regions_from_document(document, NULL);
    ck_assert_uint_eq(g_hash_table_size(regions), 2);
    g_hash_table_unref(regions);
    json_decref(document);
}

SUITE_MAIN("regions", processes_merge_by_path_and_children_add_up,
           host_times_in_a_window_are_called_approximate,
           an_interval_takes_only_its_own_threads_commands,
           a_cut_table_keeps_the_ancestors_of_the_device_time, a_stored_profile_may_hold_anything)
