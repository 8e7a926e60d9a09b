#include "analyzer/report/line_rows.h"

#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"
#include "analyzer/report/rows.h"

enum {
    USUAL_PARTS = 3,
    MOST_COMPARED = 100,
    SPLIT_FROM_DIVISOR = 50, /* a smaller share of the table's time is not worth further rows */
};

static void add_parts(struct table *table, const struct report *report, const struct row *line,
                      const struct line_rows *how) {
    g_autoptr(GPtrArray) parts = rows_group(line->members, ROWS_ALL, how->keys | BY_CALLERS);
    bool by_callers = parts->len > 1;
    if (!by_callers) {
        g_ptr_array_unref(parts);
        parts = rows_group(line->members, ROWS_ALL, how->keys | how->split_by);
    }
    if (parts->len < 2) return;
    guint summed = groups_sum_rest(parts, options_row_limit(report->options, USUAL_PARTS + 1));
    for (guint i = 0; i < parts->len; i++) {
        struct place place = by_callers
                                 ? place_of_callers(report->profile, group_stack(parts->pdata[i]))
                                 : (struct place){0};
        struct cell cell = by_callers ? TEXT("from no further caller") : EMPTY;
        if (place.frame)
            cell = place_cell((struct place){place.frame, intern_printf("from %s", place.text),
                                             intern_printf("from %s", place.brief)});
        if (by_callers && summed && i + 1 == parts->len)
            cell = TEXT(intern_printf("from %s other callers", COUNT(summed)));
        how->add(table, report, 1, cell, parts->pdata[i], how->data);
    }
}

/* Where a line has a row for each function that it calls: this one's, without its class. */
static const char *callee_if_shared(const GPtrArray *lines, guint shown, const struct row *line) {
    const struct stack *key = line->site->stack;
    for (guint i = 0; key->depth > 1 && key->frames[1]->function && i < MIN(shown, MOST_COMPARED);
         i++) {
        const struct stack *other = ((const struct row *)lines->pdata[i])->site->stack;
        if (other == key || !other->depth || other->frames[0] != key->frames[0]) continue;
        const char *name = frame_name(key->frames[1]), *scope_end = g_strrstr(name, "::");
        return scope_end ? scope_end + 2 : name;
    }
    return NULL;
}

void line_rows_add(struct table *table, const struct report *report, const GPtrArray *rows,
                   unsigned set, const struct line_rows *how) {
    g_autoptr(GPtrArray) lines = rows_group(rows, set, how->keys | BY_USER_LINE);
    groups_drop_empty(lines);
    rows_sort(lines, report->options->sort);
    struct figures all = rows_sum(rows, set);
    guint shown = table_limit(table, lines->len, report->options, how->usual);
    for (guint i = 0; i < shown; i++) {
        const struct row *line = lines->pdata[i];
        struct cell cell = line_cell(report->profile, line);
        const char *callee = callee_if_shared(lines, shown, line);
        if (callee) cell.brief = intern_printf("%s > %s", cell.brief, callee);
        how->add(table, report, 0, cell, line, how->data);
        if (report->options->all ||
            figures_total_ns(&line->figures) >= figures_total_ns(&all) / SPLIT_FROM_DIVISOR)
            add_parts(table, report, line, how);
    }
}
