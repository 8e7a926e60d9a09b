/* Plain totals, in place of the account of a profile that has none. */
#include "analyzer/profile/shown.h"
#include "analyzer/report/sections.h"

void print_totals(const struct report *report) {
    static const struct {
        const char *title;
        enum row_set set;
    } parts[] = {{"Kernels", ROWS_KERNELS}, {"Transfers", ROWS_TRANSFERS}, {"Builds", ROWS_BUILDS}};
    const GPtrArray *rows = report->profile->rows;
    if (!rows_sum(rows, ROWS_WORK | ROWS_BUILDS).count) return;
    text_heading(report->out, "TOTALS (these may overlap in time)");
    struct table *table = table_new("<|count|total|of wall time");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        struct figures sum = rows_sum(rows, parts[i].set);
        if (!sum.count) continue;
        table_cell(table, parts[i].title);
        table_cell(table, COUNT(sum.count));
        table_cell(table, TOTAL(&sum));
        table_cell(table,
                   SHARE(figures_total_ns(&sum), profile_process_sum(report->profile).wall_ns));
    }
    table_print(table, report->out, 0);
}
