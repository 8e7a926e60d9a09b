/* The tables of transfers. */
#include "analyzer/base/each.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"
#include "analyzer/report/rows.h"

enum { BUFFER_ROWS = 10 };

/* Commands with no time must not count towards the rate. */
static struct cell rate_cell(const struct figures *figures) {
    uint64_t with_time = MIN(figures->count, figures->time.count + figures->estimated);
    uint64_t bytes = (unsigned __int128)figures->bytes * with_time / MAX(figures->count, 1);
    struct cell rate = QUOTIENT(bytes, figures_total_ns(figures));
    if (figures_are_estimate(figures)) rate.state = CELL_ESTIMATE;
    if (!bytes || !rate.of) rate.state = CELL_UNKNOWN;
    return rate;
}

static struct cell per_second_cell(uint64_t bytes) {
    return bytes ? QUOTIENT(bytes, 1e9) : KNOWN_IF(false, 0);
}

static struct cell best_cell(const struct figures *figures) {
    return figures->best_rate ? per_second_cell(figures->best_rate) : EMPTY;
}

struct table *transfers_table(const struct report *report) {
    g_autoptr(GPtrArray) rows = report_groups(report, ROWS_TRANSFERS, BY_OP);
    if (!rows->len) return NULL;
    struct table *table = table_new(
        "Transfers", "",
        "kind:word|count:count|bytes:bytes|total:time|95%:margin|rate:rate|device's best:rate|"
        "mean:time|max:time");
    FOR_EACH (const struct row, row, rows) {
        const struct figures *figures = &row->figures;
        ROW(table, TEXT(op_name(row->site->op)), NUMBER(figures->count), NUMBER(figures->bytes),
            total_cell(figures), margin_cell(figures), rate_cell(figures), best_cell(figures),
            timed_cell(figures, figures_mean_ns(figures)),
            timed_cell(figures, figures->time.max_ns));
    }
    return table;
}

struct table *buffers_table(const struct report *report) {
    g_autoptr(GPtrArray) rows = report_groups(report, ROWS_TRANSFERS, BY_OP | BY_BUFFER_TEXT);
    if (!rows->len) return NULL;
    struct table *table = table_new("Transfers by buffer", "",
                                    "name, or allocated "
                                    "at:line|kind:word|count:count|bytes:bytes|total:time|95%:"
                                    "margin|rate:rate|slowest:rate?|fastest:rate?");
    guint shown = table_limit(table, rows->len, report->options, BUFFER_ROWS);
    for (guint i = 0; i < shown; i++) {
        const struct row *row = rows->pdata[i];
        const struct figures *figures = &row->figures;
        ROW(table, TEXT(buffer_text(row->site->buffer)), TEXT(op_name(row->site->op)),
            NUMBER(figures->count), NUMBER(figures->bytes), total_cell(figures),
            margin_cell(figures), rate_cell(figures), per_second_cell(figures->min_rate),
            per_second_cell(figures->max_rate));
    }
    return table;
}
