/* Device time by the user's line, and by the library or helper that the line goes through. */
#include "analyzer/profile/shown.h"
#include "analyzer/report/sections.h"

enum { TOP_LINES = 8 };

/* `line` is NULL on the further rows of one line. */
static void add_line(struct table *table, const struct row *line, const struct row *part,
                     const char *runs, uint64_t all_ns) {
    const struct stack *key = line ? line->site->stack : NULL;
    table_cell(table, line ? stack_text(((struct row *)line->members->pdata[0])->site->stack) : "");
    table_cell(table, key && key->depth > 1 ? frame_name(key->frames[1]) : "");
    table_cell(table, TOTAL(&part->figures));
    table_cell(table, SHARE(figures_total_ns(&part->figures), all_ns));
    table_cell(table, COUNT(part->figures.count));
    table_cell(table, runs);
}

void print_lines(const struct report *report) {
    g_autoptr(GPtrArray) rows = launch_rows(report->profile);
    g_autoptr(GPtrArray) lines = rows_group(rows, ROWS_WORK, BY_USER_LINE);
    if (!lines->len) return;
    rows_sort(lines, report->options->sort);
    struct figures all = rows_sum(rows, ROWS_WORK);
    /* Where there is room, each thing that a line launches gets a row. */
    g_autoptr(GPtrArray) pairs = rows_group(rows, ROWS_WORK, BY_USER_LINE | BY_NAME);
    bool split = pairs->len <= options_row_limit(report->options, TOP_LINES);
    text_heading(report->out, "LAUNCHED FROM: device time by host line");
    struct table *table = table_new("<line|<through|total|share|count|<runs");
    guint shown = report_shown(report, lines, TOP_LINES);
    for (guint i = 0; i < shown; i++) {
        const struct row *line = lines->pdata[i];
        if (!split) {
            g_autofree char *labels = labels_text(report->profile, line->members);
            add_line(table, line, line, labels, figures_total_ns(&all));
            continue;
        }
        g_autoptr(GPtrArray) parts = rows_group(line->members, ROWS_WORK, BY_NAME);
        for (guint k = 0; k < parts->len; k++) {
            const struct row *part = parts->pdata[k];
            add_line(table, k ? NULL : line, part, site_label(report->profile, part->site),
                     figures_total_ns(&all));
        }
    }
    table_print(table, report->out, lines->len - shown);
}
