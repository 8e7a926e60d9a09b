/* The tables of host calls and of builds. */
#include "analyzer/base/each.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"
#include "analyzer/report/rows.h"

enum { CALL_ROWS = 12, BUILD_ROWS = 6 };

/* By function: the line with the most errors, or with the most time if there are none. */
static GHashTable *notable_lines(const GPtrArray *lines) {
    GHashTable *notable = g_hash_table_new(NULL, NULL);
    FOR_EACH (struct row, line, lines) {
        const struct row *best = g_hash_table_lookup(notable, line->site->function);
        if (!best || (COMPARE(line->figures.errors, best->figures.errors)
                          ?: COMPARE(line->figures.host_ns, best->figures.host_ns)) > 0)
            g_hash_table_insert(notable, (void *)line->site->function, line);
    }
    return notable;
}

static uint64_t call_figure(const struct function_row *row, enum sort_order order) {
    if (order == SORT_COUNT) return row->count;
    return order == SORT_MEAN ? row->total_ns / MAX(row->count, 1) : row->total_ns;
}

static int call_order(const void *left, const void *right, void *data) {
    const struct function_row *a = *(void *const *)left, *b = *(void *const *)right;
    enum sort_order order = *(const enum sort_order *)data;
    if (order == SORT_NAME) return strcmp(a->name, b->name);
    return COMPARE(call_figure(b, order), call_figure(a, order));
}

struct table *calls_table(const struct report *report) {
    g_autoptr(GPtrArray) calls = profile_calls(report->profile);
    if (!calls->len) return NULL;
    g_ptr_array_sort_with_data(calls, call_order, (void *)&report->options->sort);
    g_autoptr(GPtrArray) lines =
        rows_group(report->profile->rows, ROWS_ALL, BY_FUNCTION | BY_USER_LINE);
    g_autoptr(GHashTable) notable = notable_lines(lines);
    struct table *table =
        table_new("Host calls", ": time inside each function",
                  "function:name|calls:count|errors:count|total:time|mean:time|mostly at:line");
    guint shown = table_limit(table, calls->len, report->options, CALL_ROWS);
    for (guint i = 0; i < calls->len; i++) {
        const struct function_row *call = calls->pdata[i];
        /* A function that failed is shown however fast it was. */
        if (i >= shown && !call->errors) continue;
        table->left_out -= i >= shown;
        const struct row *line = g_hash_table_lookup(notable, call->name);
        ROW(table, TEXT(call->name), NUMBER(call->count), NONZERO(call->errors),
            NUMBER(call->total_ns), NUMBER(call_figure(call, SORT_MEAN)),
            line ? place_cell(place_of_line(report->profile, group_stack(line), NULL)) : EMPTY);
    }
    return table;
}

/* By program: the rows of its kernels. */
static GHashTable *kernels_by_program(const struct profile *profile) {
    GHashTable *kernels =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (struct row, row, profile->rows) {
        void *program = row->site->kernel ? (void *)row->site->kernel->program : NULL;
        if (!program) continue;
        if (!g_hash_table_contains(kernels, program))
            g_hash_table_insert(kernels, program, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(kernels, program), row);
    }
    return kernels;
}

struct table *builds_table(const struct report *report) {
    g_autoptr(GPtrArray) builds = report_groups(report, ROWS_BUILDS, BY_PROGRAM | BY_USER_LINE);
    if (!builds->len) return NULL;
    g_autoptr(GHashTable) kernels = kernels_by_program(report->profile);
    struct table *table = table_new(
        "Builds", "", "program of:name|builds:count|failed:count|total:time|at:line|options:name");
    guint shown = table_limit(table, builds->len, report->options, BUILD_ROWS);
    for (guint i = 0; i < shown; i++) {
        const struct row *build = builds->pdata[i];
        const struct program *program = build->site->program;
        const GPtrArray *rows = g_hash_table_lookup(kernels, program);
        ROW(table, rows ? labels_cell(report->profile, rows) : TEXT("(nothing launched)"),
            NUMBER(build->figures.calls), NONZERO(build->figures.errors),
            NUMBER(build->figures.host_ns),
            place_cell(place_of_line(report->profile, group_stack(build), NULL)),
            TEXT(options_text(program)));
    }
    return table;
}
