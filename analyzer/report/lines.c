/* Device time by the line that launched it. */
#include "analyzer/profile/group.h"
#include "analyzer/report/line_rows.h"
#include "analyzer/report/rows.h"

enum { TOP_LINES = 8 };

static void add_line(struct table *table, const struct report *report, unsigned depth,
                     struct cell place, const struct row *group, const void *all) {
    table_add(table, depth,
              CELLS(place, total_cell(&group->figures),
                    QUOTIENT(figures_total_ns(&group->figures), figures_total_ns(all)),
                    NUMBER(group->figures.count), labels_cell(report->profile, group->members)));
}

struct table *lines_table(const struct report *report) {
    struct figures all = rows_sum(report->profile->rows, ROWS_WORK);
    if (!all.count) return NULL;
    struct table *table = table_new("Launched from", ": device time by host line",
                                    "line:line|total:time|share:share|count:count|command:name");
    line_rows_add(table, report, report->profile->rows, ROWS_WORK,
                  &(struct line_rows){0, BY_NAME, TOP_LINES, add_line, &all});
    return table;
}
