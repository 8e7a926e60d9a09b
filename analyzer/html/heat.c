#include "analyzer/html/heat.h"

#include "analyzer/base/each.h"
#include "analyzer/json/values.h"
#include "analyzer/model/names.h"
#include "analyzer/ranks/ranks.h"

enum { MAX_ROWS = 256, COLUMNS = 200 };

struct heat {
    guint per_row, row_count; /* past MAX_ROWS, neighbours share a row */
    uint64_t start_ns, column_ns;
    uint64_t rows[][MEASURES][COLUMNS];
};

struct heat *heat_new(const struct report *report) {
    const GPtrArray *processes = report->profile->processes;
    const struct filters *filters = &report->options->filters;
    if (processes->len < 2) return NULL;
    int64_t first_ns = INT64_MAX, last_ns = INT64_MIN;
    FOR_EACH (const struct process, process, processes) {
        struct clock clock = process_clock(report->profile, &process->identity);
        uint64_t start_ns = process->identity.start_ns;
        uint64_t length_ns = MIN(process->wall_ns, filters->to_ns ?: UINT64_MAX);
        first_ns = MIN(first_ns, clock_shared_ns(&clock, start_ns));
        last_ns = MAX(last_ns, clock_shared_ns(&clock, start_ns + length_ns));
    }
    uint64_t end_ns = (uint64_t)last_ns - (uint64_t)first_ns;
    guint per_row = (processes->len - 1) / MAX_ROWS + 1;
    guint row_count = (processes->len - 1) / per_row + 1;
    struct heat *heat = g_malloc0(sizeof *heat + row_count * sizeof heat->rows[0]);
    heat->per_row = per_row;
    heat->row_count = row_count;
    heat->start_ns = MIN(filters->from_ns, end_ns);
    heat->column_ns = (end_ns - heat->start_ns) / COLUMNS + 1;
    return heat;
}

void heat_add(struct heat *heat, guint process, enum measure measure, uint64_t start_ns,
              uint64_t end_ns) {
    if (!heat || end_ns <= heat->start_ns) return;
    uint64_t *cells = heat->rows[process / heat->per_row][measure];
    uint64_t at_ns = MAX(start_ns, heat->start_ns) - heat->start_ns;
    end_ns -= heat->start_ns;
    for (uint64_t column = at_ns / heat->column_ns; column < COLUMNS && at_ns < end_ns; column++) {
        uint64_t until_ns = MIN(end_ns, (column + 1) * heat->column_ns);
        cells[column] += until_ns - at_ns;
        at_ns = until_ns;
    }
}

static const struct identity *identity_at(const GPtrArray *processes, guint index) {
    return &((const struct process *)processes->pdata[index])->identity;
}

/* "rank 4 to 5", and the files that those are in. */
static void name_row(struct page *page, json_t *row, const struct identity *first,
                     const struct identity *last) {
    const char *label = process_text(first), *traces = base_name(first->path);
    if (last != first) {
        label = intern_printf("%s to%s", label, strchr(process_text(last), ' ') ?: " ...");
        traces = intern_printf("%s to %s", traces, base_name(last->path));
    }
    set_text(row, "label", label);
    set_number(row, "traces", page_name(page, traces));
}

static void add_cells(json_t *measure, const struct heat *heat, const uint64_t *cells,
                      guint members) {
    json_t *shares = add_list(measure, "permille");
    uint64_t total_ns = 0;
    for (unsigned column = 0; column < COLUMNS; column++) {
        double share = (double)cells[column] / members / (double)heat->column_ns;
        json_array_append_new(shares, json_integer((json_int_t)(MIN(share, 99) * 1000 + 0.5)));
        total_ns += cells[column];
    }
    set_number(measure, "total_ns", total_ns / members);
}

void heat_finish(struct heat *heat, struct page *page) {
    if (!heat) return;
    const GPtrArray *processes = page->report->profile->processes;
    json_t *object = add_object(page->data, "heat"), *rows = add_list(object, "rows");
    set_number(object, "start_ns", heat->start_ns);
    set_number(object, "column_ns", heat->column_ns);
    set_number(object, "per_row", heat->per_row);
    for (guint i = 0; i < heat->row_count; i++) {
        guint first = i * heat->per_row, members = MIN(heat->per_row, processes->len - first);
        json_t *row = add_row(rows), *measures = add_list(row, "measures");
        name_row(page, row, identity_at(processes, first),
                 identity_at(processes, first + members - 1));
        for (unsigned measure = 0; measure < MEASURES; measure++)
            add_cells(add_row(measures), heat, heat->rows[i][measure], members);
    }
    g_free(heat);
}
