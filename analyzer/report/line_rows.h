/* Tables by line, in which a line that is reached by several call paths has a further row for each.
 */
#pragma once

#include "analyzer/report/output.h"
#include "analyzer/table/table.h"

/* Adds the row of a group. `place` is its first cell, and is empty for a further command. */
typedef void line_row_function(struct table *table, const struct report *report, unsigned depth,
                               struct cell place, const struct row *group, const void *data);

struct line_rows {
    unsigned keys;     /* that keep rows of one line apart */
    unsigned split_by; /* further rows of a line that has one call path; or 0 */
    unsigned usual;    /* how many lines to show */
    line_row_function *add;
    const void *data;
};

void line_rows_add(struct table *table, const struct report *report, const GPtrArray *rows,
                   unsigned set, const struct line_rows *how);
