/* Device time by the user's line, and by the library or helper that the line goes through. */
#include "analyzer/report/sections.h"

enum { TOP_LINES = 8, MAX_HELPER_DEPTH = 3 };

/* A copy of the row, without its histogram, whose user's frame counts as a library's; or NULL if
 * no line of the user's is above that frame. */
static struct row *one_level_up(const struct row *row) {
    const struct stack *stack = row->site->stack;
    const struct frame *helper = stack_user_frame(stack), *frames[TRACE_MAX_FRAMES];
    for (uint32_t i = 0; i < stack->depth; i++) {
        struct frame frame = *stack->frames[i];
        frame.in_library |= stack->frames[i] == helper;
        frames[i] = intern(&frame, sizeof frame);
    }
    struct site site = *row->site;
    site.stack = intern_stack(frames, stack->depth, stack->cut);
    const struct frame *caller = stack_user_frame(site.stack);
    if (!caller || caller->in_library || !caller->line) return NULL;
    struct row copy = {intern(&site, sizeof site), row->thread, .members = NULL};
    figures_add(&copy.figures, &row->figures);
    return g_memdup2(&copy, sizeof copy);
}

static guint count_groups(const GPtrArray *rows, unsigned keys) {
    g_autoptr(GPtrArray) groups = rows_group(rows, ROWS_WORK, keys);
    return groups->len;
}

/* A line that launches whatever it is given, such as one in launch(kernel), says nothing. It shows
 * as a line whose callers launch different things, and its callers are listed in its place. */
static void add_rows(GPtrArray *into, const GPtrArray *rows, unsigned depth) {
    g_autoptr(GPtrArray) lines = rows_group(rows, ROWS_WORK, BY_USER_LINE);
    for (guint i = 0; i < lines->len; i++) {
        const GPtrArray *members = ((const struct row *)lines->pdata[i])->members;
        guint names = depth < MAX_HELPER_DEPTH ? count_groups(members, BY_NAME) : 1;
        g_autoptr(GPtrArray) raised = g_ptr_array_new_with_free_func(g_free);
        struct row *row;
        while (names > 1 && raised->len < members->len &&
               (row = one_level_up(members->pdata[raised->len])))
            g_ptr_array_add(raised, row);
        if (raised->len == members->len &&
            count_groups(raised, BY_USER_LINE | BY_NAME) <
                (guint64)names * count_groups(raised, BY_USER_LINE)) {
            add_rows(into, raised, depth + 1);
            continue;
        }
        for (guint k = 0; k < members->len; k++) {
            const struct row *member = members->pdata[k];
            struct row copy = {member->site, member->thread, .members = NULL};
            figures_add(&copy.figures, &member->figures);
            if (copy.figures.count) g_ptr_array_add(into, g_memdup2(&copy, sizeof copy));
        }
    }
}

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
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    add_rows(rows, report->profile->rows, 0);
    g_autoptr(GPtrArray) lines = rows_group(rows, ROWS_WORK, BY_USER_LINE);
    if (!lines->len) return;
    rows_sort(lines, report->options->sort);
    struct figures all = rows_sum(rows, ROWS_WORK);
    /* Where there is room, each thing that a line launches gets a row. */
    bool split =
        count_groups(rows, BY_USER_LINE | BY_NAME) <= options_row_limit(report->options, TOP_LINES);
    text_heading(report->out, "LAUNCHED FROM: device time by host line");
    struct table *table = table_new("<line|<through|total|share|count|<runs");
    guint shown = report_shown(report, lines, TOP_LINES);
    for (guint i = 0; i < shown; i++) {
        const struct row *line = lines->pdata[i];
        g_autoptr(GPtrArray) parts = rows_group(line->members, ROWS_WORK, BY_NAME);
        for (guint k = 0; split && k < parts->len; k++) {
            const struct row *part = parts->pdata[k];
            add_line(table, k ? NULL : line, part, site_label(report->profile, part->site),
                     figures_total_ns(&all));
        }
        g_autofree char *labels = labels_text(report->profile, line->members);
        if (!split) add_line(table, line, line, labels, figures_total_ns(&all));
    }
    table_print(table, report->out, lines->len - shown);
}
