/* Exports of traces with odd names, and with regions at known times. */
#include "analyzer/cli/command.h"
#include "tests/support/builder.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

#include <jansson.h>
#include <sqlite3.h>
#include <string.h>

static const struct {
    const char *traced, *text, *folded;
} names[] = {
    {"</script><b>", "</script><b>", "</script><b>"},
    {"=1+1", "=1+1", "=1+1"},
    {"a;b \"c\"", "a;b \"c\"", "a:b \"c\""},
    {"');--\\", "');--\\", "'):--\\"},
    {"stage 2", "stage 2", "stage_2"},
    {"bad\xff", "bad\xef\xbf\xbd", "bad\xef\xbf\xbd"},
    {"\x1b[2J\nx", "\x1b[2J\nx", NULL},
};

static void add_odd_names(struct builder *builder) {
    uint32_t stack = builder_stack(builder, "main app.c:9");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        builder_run(builder, builder_kernel_site(builder, names[i].traced, stack), 1000 + i);
}

static void add_regions(struct builder *builder) {
    uint32_t outer = BUILDER_ADD(builder, REGION, region, .name = {"ocean", 5});
    uint32_t inner = BUILDER_ADD(builder, REGION, region, .parent = outer, .name = {"halo", 4});
    BUILDER_ADD(builder, REGION_SPAN, region_span, inner, 1, BUILDER_START_NS + 2500, 1000);
    BUILDER_ADD(builder, REGION_SPAN, region_span, outer, 1, BUILDER_START_NS + 2000, 5000);
    builder->now_ns += 10000;
}

static void add_twin_devices(struct builder *builder) {
    for (uint32_t ordinal = 1; ordinal <= 2; ordinal++) {
        uint32_t device =
            BUILDER_ADD(builder, DEVICE, device, .ordinal = ordinal, .name = {"Card", 4});
        builder->queue = BUILDER_ADD(builder, QUEUE, queue, .device = device);
        struct site_record site = {.op = OP_READ, .device = device};
        builder_run(builder, builder_site(builder, "clEnqueueReadBuffer", site), 1000);
    }
}

/* Returns the path of the export. */
static const char *export(void (*fill)(struct builder *), char *format) {
    char *trace = (char *)scratch_path("t"), *path = (char *)scratch_path(format);
    struct builder *builder = builder_open(trace, NULL);
    fill(builder);
    builder_close(builder, END_EXIT);
    char *argv[] = {"clprof-report", "--format", format, "-o", path, trace, NULL};
    ck_assert_int_eq(report_main(G_N_ELEMENTS(argv) - 1, argv, (struct cluster){0}), 0);
    return path;
}

static json_t *exported_events(void (*fill)(struct builder *), const char *wanted) {
    const char *path = export(fill, "perfetto");
    json_auto_t *document = json_load_file(path, 0, NULL);
    json_t *events = json_array();
    size_t i = 0;
    json_t *event = NULL;
    json_array_foreach(json_object_get(document, "traceEvents"), i, event) {
        bool on_device = json_object_get(json_object_get(event, "args"), "delay_ns") != NULL;
        const char *kind = on_device ? "device" : json_string_value(json_object_get(event, "cat"));
        if (strcmp(kind, wanted) == 0) json_array_append(events, event);
    }
    return events;
}

static json_t *member(const json_t *events, size_t index, const char *key) {
    return json_object_get(json_array_get(events, index), key);
}

START_TEST(perfetto_keeps_names_as_text) {
    json_auto_t *events = exported_events(add_odd_names, "device");
    ck_assert_uint_eq(json_array_size(events), G_N_ELEMENTS(names));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        ck_assert_str_eq(json_string_value(member(events, i, "name")), names[i].text);
}

START_TEST(perfetto_nests_regions_on_one_track) {
    json_auto_t *events = exported_events(add_regions, "region");
    ck_assert_uint_eq(json_array_size(events), 2);
    ck_assert_str_eq(json_string_value(member(events, 1, "name")), "halo");
    ck_assert_double_eq(json_number_value(member(events, 1, "ts")), 2.5);
    ck_assert_double_eq(json_number_value(member(events, 0, "dur")), 5);
    ck_assert(json_equal(member(events, 0, "tid"), member(events, 1, "tid")));
}

START_TEST(the_tracks_of_two_cards_of_one_model_differ) {
    char *formats[] = {"perfetto", "html"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *text = NULL;
        ck_assert(g_file_get_contents(export(add_twin_devices, formats[i]), &text, NULL, NULL));
        ck_assert(strstr(text, "queue 2: Card #1") && strstr(text, "queue 3: Card #2"));
    }
}

START_TEST(folded_keeps_each_name_in_one_frame) {
    const char *path = export(add_odd_names, "folded");
    g_autofree char *text = NULL;
    ck_assert(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", 0);
    ck_assert_uint_eq(g_strv_length(lines), G_N_ELEMENTS(names));
    ck_assert_ptr_null(strchr(text, '\x1b'));
    for (size_t i = 0; names[i].folded; i++) {
        g_autofree char *line = g_strdup_printf("main;%s %zu", names[i].folded, 1000 + i);
        ck_assert_msg(g_strv_contains((const char *const *)lines, line), "no line %s", line);
    }
}

START_TEST(sqlite_keeps_names_as_text) {
    const char *path = export(add_odd_names, "sqlite");
    sqlite3 *database = NULL;
    sqlite3_stmt *query = NULL;
    ck_assert_int_eq(sqlite3_open(path, &database), SQLITE_OK);
    sqlite3_prepare_v2(database,
                       "SELECT name FROM commands JOIN sites ON id = site_id ORDER BY duration_ns",
                       -1, &query, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        ck_assert_int_eq(sqlite3_step(query), SQLITE_ROW);
        ck_assert_str_eq((const char *)sqlite3_column_text(query, 0), names[i].text);
    }
    sqlite3_finalize(query);
    sqlite3_close(database);
}

SUITE_MAIN("export", perfetto_keeps_names_as_text, perfetto_nests_regions_on_one_track,
           the_tracks_of_two_cards_of_one_model_differ, folded_keeps_each_name_in_one_frame,
           sqlite_keeps_names_as_text)
