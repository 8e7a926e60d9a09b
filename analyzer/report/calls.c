/* The tables of host calls and of builds. */
#include "analyzer/report/sections.h"

enum { CALL_ROWS = 12, BUILD_ROWS = 6 };

/* By function: the line with the most errors, or with the most time if there are none. */
static GHashTable *notable_lines(const GPtrArray *lines) {
    GHashTable *notable = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < lines->len; i++) {
        struct row *line = lines->pdata[i];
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

void print_calls(const struct report *report) {
    g_autoptr(GPtrArray) calls = profile_calls(report->profile);
    if (!calls->len) return;
    g_ptr_array_sort_with_data(calls, call_order, (void *)&report->options->sort);
    g_autoptr(GPtrArray) lines =
        rows_group(report->profile->rows, ROWS_ALL, BY_FUNCTION | BY_USER_LINE);
    g_autoptr(GHashTable) notable = notable_lines(lines);
    text_heading(report->out, "HOST CALLS: time inside each function");
    struct table *table = table_new("<function|calls|errors|total|mean|<mostly at");
    guint shown = report_shown(report, calls, CALL_ROWS), left_out = 0;
    for (guint i = 0; i < calls->len; i++) {
        const struct function_row *call = calls->pdata[i];
        /* A function that failed is shown however fast it was. */
        if (i >= shown && !call->errors) {
            left_out++;
            continue;
        }
        const struct row *line = g_hash_table_lookup(notable, call->name);
        table_cell(table, call->name);
        table_cell(table, COUNT(call->count));
        table_cell(table, call->errors ? COUNT(call->errors) : "");
        table_cell(table, DURATION(call->total_ns));
        table_cell(table, DURATION(call_figure(call, SORT_MEAN)));
        table_cell(table,
                   line ? stack_text(((struct row *)line->members->pdata[0])->site->stack) : "");
    }
    table_print(table, report->out, left_out);
}

/* By program: the rows of its kernels. */
static GHashTable *kernels_by_program(const struct profile *profile) {
    GHashTable *kernels =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < profile->rows->len; i++) {
        struct row *row = profile->rows->pdata[i];
        void *program = row->site->kernel ? (void *)row->site->kernel->program : NULL;
        if (!program) continue;
        if (!g_hash_table_contains(kernels, program))
            g_hash_table_insert(kernels, program, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(kernels, program), row);
    }
    return kernels;
}

void print_builds(const struct report *report) {
    g_autoptr(GPtrArray) builds = report_groups(report, ROWS_BUILDS, BY_PROGRAM | BY_USER_LINE);
    if (!builds->len) return;
    g_autoptr(GHashTable) kernels = kernels_by_program(report->profile);
    text_heading(report->out, "BUILDS");
    struct table *table = table_new("<program of|builds|failed|total|<at|<options");
    guint shown = report_shown(report, builds, BUILD_ROWS);
    for (guint i = 0; i < shown; i++) {
        const struct row *build = builds->pdata[i], *member = build->members->pdata[0];
        const struct program *program = build->site->program;
        const GPtrArray *rows = g_hash_table_lookup(kernels, program);
        g_autofree char *labels = rows ? labels_text(report->profile, rows) : NULL;
        g_autofree char *options = g_strdup(program ? program->options : "");
        table_cell(table, labels ?: "(nothing launched)");
        table_cell(table, COUNT(build->figures.calls));
        table_cell(table, build->figures.errors ? COUNT(build->figures.errors) : "");
        table_cell(table, DURATION(build->figures.host_ns));
        table_cell(table, stack_text(member->site->stack));
        table_cell(table, g_strstrip(g_strdelimit(options, "\t\r\n", ' ')));
    }
    table_print(table, report->out, builds->len - shown);
}
