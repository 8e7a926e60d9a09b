/* Device time by the user's line, and by the library or helper that the line goes through. */
#include "analyzer/base/each.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"
#include "analyzer/report/rows.h"

enum { TOP_LINES = 8, MAX_HELPER_DEPTH = 3 };

static struct row *row_copy(const struct row *row, const struct site *site) {
    struct row copy = {site, row->thread, .members = NULL};
    figures_add(&copy.figures, &row->figures);
    return g_memdup2(&copy, sizeof copy);
}

/* The site with its user's frame counted as a library's; NULL if no line of the user's is above. */
static const struct site *one_level_up(const struct site *site) {
    const struct stack *stack = site->stack;
    const struct frame *helper = stack_user_frame(stack), *frames[TRACE_MAX_FRAMES];
    for (uint32_t i = 0; i < stack->depth; i++) {
        struct frame frame = *stack->frames[i];
        frame.in_library |= stack->frames[i] == helper;
        frames[i] = intern(&frame, sizeof frame);
    }
    struct site raised = *site;
    raised.stack = intern_stack(frames, stack->depth, stack->cut);
    const struct frame *caller = stack_user_frame(raised.stack);
    return caller && !caller->in_library && caller->line ? intern(&raised, sizeof raised) : NULL;
}

static guint count_groups(const GPtrArray *rows, unsigned keys) {
    g_autoptr(GPtrArray) groups = rows_group(rows, ROWS_WORK, keys);
    return groups->len;
}

/* A line that launches whatever it is given, such as one in launch(kernel), says nothing. It shows
 * as a line whose callers launch different commands. Returns its rows by those callers, or NULL. */
static GPtrArray *callers_of_helper(const GPtrArray *line) {
    guint64 names = count_groups(line, BY_NAME);
    if (names < 2) return NULL;
    g_autoptr(GPtrArray) raised = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const struct row, row, line) {
        const struct site *site = one_level_up(row->site);
        if (!site) return NULL;
        g_ptr_array_add(raised, row_copy(row, site));
    }
    bool callers_differ =
        count_groups(raised, BY_USER_LINE | BY_NAME) < names * count_groups(raised, BY_USER_LINE);
    return callers_differ ? g_steal_pointer(&raised) : NULL;
}

/* Adds copies of the rows, without histograms. In their stacks, such helpers count as libraries. */
static void add_launches(GPtrArray *into, const GPtrArray *rows, unsigned depth) {
    g_autoptr(GPtrArray) lines = rows_group(rows, ROWS_WORK, BY_USER_LINE);
    for (guint i = 0; i < lines->len; i++) {
        const GPtrArray *line = ((const struct row *)lines->pdata[i])->members;
        g_autoptr(GPtrArray) callers = depth < MAX_HELPER_DEPTH ? callers_of_helper(line) : NULL;
        if (callers) {
            add_launches(into, callers, depth + 1);
            continue;
        }
        FOR_EACH (const struct row, row, line)
            if (row->figures.count) g_ptr_array_add(into, row_copy(row, row->site));
    }
}

/* `line` is NULL on the further rows of one line. */
static void add_line(struct table *table, const struct row *line, const struct figures *figures,
                     struct cell commands, uint64_t all_ns) {
    const struct stack *key = line ? line->site->stack : NULL;
    table_add(table, !line,
              CELLS(TEXT(line ? stack_text(group_stack(line)) : NULL),
                    TEXT(key && key->depth > 1 ? frame_name(key->frames[1]) : NULL),
                    total_cell(figures), QUOTIENT(figures_total_ns(figures), all_ns),
                    NUMBER(figures->count), commands));
}

struct table *lines_table(const struct report *report) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    add_launches(rows, report->profile->rows, 0);
    g_autoptr(GPtrArray) lines = rows_group(rows, ROWS_WORK, BY_USER_LINE);
    if (!lines->len) return NULL;
    rows_sort(lines, report->options->sort);
    struct figures all = rows_sum(rows, ROWS_WORK);
    /* Where there is room, each command of a line gets a row. */
    bool split =
        count_groups(rows, BY_USER_LINE | BY_NAME) <= options_row_limit(report->options, TOP_LINES);
    struct table *table =
        table_new("Launched from", ": device time by host line",
                  "line:name|through:name|total:time|share:share|count:count|command:name");
    guint shown = table_limit(table, lines->len, report->options, TOP_LINES);
    for (guint i = 0; i < shown; i++) {
        const struct row *line = lines->pdata[i];
        if (!split) {
            add_line(table, line, &line->figures, labels_cell(report->profile, line->members),
                     figures_total_ns(&all));
            continue;
        }
        g_autoptr(GPtrArray) parts = rows_group(line->members, ROWS_WORK, BY_NAME);
        for (guint k = 0; k < parts->len; k++) {
            const struct row *part = parts->pdata[k];
            add_line(table, k ? NULL : line, &part->figures,
                     label_cell(report->profile, part->site), figures_total_ns(&all));
        }
    }
    return table;
}
