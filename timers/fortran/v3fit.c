/* The table of V3FIT's profiler module: the intervals of all threads, by name. */
#include "printers/cells.h"
#include "timers/engine.h"
#include "timers/fortran/glue.h"
#include "timers/output/files.h"
#include "timers/output/tables.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void clprof_f_v3fit_add(const char *name, size_t size, double start) {
    clprof_engine_v1()->add_interval(name, size, start);
}

static double average_seconds(const struct timer_row *row) {
    const struct timer_figures *figures = &row->figures;
    return figures->count ? cell_seconds(figures->total_ns) / (double)figures->count : 0;
}

static int by_average(const struct timer_row *a, const struct timer_row *b) {
    return (average_seconds(a) < average_seconds(b)) - (average_seconds(a) > average_seconds(b));
}

/* Fills the empty table and returns its rows, as timer_table_sorted() does. */
static struct timer_row **sorted_intervals(struct timer_table *merged) {
    struct timer_table threads = {0};
    int error = output_snapshot(&threads, OUTPUT_INTERVALS);
    if (!error) error = timer_table_merge_threads(&threads, merged);
    timer_table_clear(&threads);
    struct timer_row **rows = error ? NULL : timer_table_sorted(merged, by_average);
    if (!rows) output_warn("cannot write the profiler's table");
    return rows;
}

size_t clprof_f_v3fit_rows(struct v3fit_row *rows, size_t capacity) {
    struct timer_table table = {0};
    struct timer_row **sorted = sorted_intervals(&table);
    size_t count = 0;
    for (; sorted && sorted[count]; count++) {
        if (count >= capacity) continue;
        const struct timer_row *row = sorted[count];
        rows[count].calls = (int64_t)row->figures.count;
        rows[count].total_seconds = cell_seconds(row->figures.total_ns);
        memset(rows[count].name, ' ', V3FIT_NAME_SIZE);
        memcpy(rows[count].name, row->name, strnlen(row->name, V3FIT_NAME_SIZE));
    }
    free(sorted);
    timer_table_clear(&table);
    return count;
}

void clprof_f_v3fit_write(FILE *file) {
    struct timer_table table = {0};
    struct timer_row **sorted = sorted_intervals(&table);
    fprintf(file, "\n  *** Code Profile Information\n%-*s  Average Time  TotalTime     Num Calls\n",
            V3FIT_NAME_SIZE, "Symbol Name");
    for (struct timer_row **row = sorted; row && *row; row++) {
        cell_padded(file, (*row)->name, V3FIT_NAME_SIZE);
        cell_printf(file, "  %12.5E  %12.5E  %9" PRIu64 "\n", average_seconds(*row),
                    cell_seconds((*row)->figures.total_ns), (*row)->figures.count);
    }
    free(sorted);
    timer_table_clear(&table);
}
