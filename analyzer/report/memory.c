/* The tables of transfers and of device memory. */
#include "analyzer/profile/shown.h"
#include "analyzer/report/sections.h"

enum { TRANSFER_ROWS = 10, MEMORY_ROWS = 8 };

static void transfer_cells(struct table *table, const struct row *row) {
    const struct figures *figures = &row->figures;
    /* Commands with no time must not count towards the rate. */
    uint64_t with_time = MIN(figures->count, figures->time.count + figures->estimated);
    uint64_t bytes = (unsigned __int128)figures->bytes * with_time / MAX(figures->count, 1);
    table_cell(table, op_name(row->site->op));
    table_cell(table, COUNT(figures->count));
    table_cell(table, BYTES(figures->bytes));
    table_cell(table, TOTAL(figures));
    table_margin(table, figures);
    table_cellf(table, "%s%s", figures->estimated ? "~" : "",
                RATE(bytes, figures_total_ns(figures)));
}

static void print_buffers(const struct report *report) {
    g_autoptr(GPtrArray) rows = report_groups(report, ROWS_TRANSFERS, BY_OP | BY_BUFFER_TEXT);
    text_heading(report->out, "TRANSFERS BY BUFFER");
    struct table *table =
        table_new("<name, or allocated at|<kind|count|bytes|total|95%|rate|slowest|fastest");
    guint shown = report_shown(report, rows, TRANSFER_ROWS);
    for (guint i = 0; i < shown; i++) {
        const struct row *row = rows->pdata[i];
        table_cell(table, buffer_text(row->site->buffer));
        transfer_cells(table, row);
        table_cell(table, RATE(row->figures.min_rate, 1000000000));
        table_cell(table, RATE(row->figures.max_rate, 1000000000));
    }
    table_print(table, report->out, rows->len - shown);
}

void print_transfers(const struct report *report) {
    g_autoptr(GPtrArray) rows = report_groups(report, ROWS_TRANSFERS, BY_OP);
    if (!rows->len) return;
    text_heading(report->out, "TRANSFERS");
    struct table *table = table_new("<kind|count|bytes|total|95%|rate|mean|max");
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = rows->pdata[i];
        transfer_cells(table, row);
        table_timed(table, &row->figures, figures_mean_ns(&row->figures));
        table_timed(table, &row->figures, row->figures.time.max_ns);
    }
    table_print(table, report->out, 0);
    print_buffers(report);
}

void print_memory(const struct report *report) {
    g_autoptr(GPtrArray) rows = allocation_rows(report->profile);
    if (!rows->len) return;
    struct process processes = profile_process_sum(report->profile);
    struct memory_row all = {0};
    for (guint i = 0; i < rows->len; i++)
        memory_row_add(&all, &((const struct allocation *)rows->pdata[i])->sum);
    bool known = processes.complete && !processes.lost_records && !processes.damaged_chunks;
    g_autofree char *leaks = all.leaked_bytes
                                 ? g_strdup_printf("%s leaked", BYTES(all.leaked_bytes))
                                 : g_strdup(known ? "no leaks" : "leaks unknown");
    text_heading(report->out, "DEVICE MEMORY: peak %s%s, largest object %s, %s",
                 BYTES(processes.peak_bytes),
                 report->profile->processes->len > 1 ? " in one process" : "",
                 BYTES(all.largest_bytes), leaks);
    struct table *table = table_new("<allocated at|<name|objects|bytes|largest|never released");
    guint shown = report_shown(report, rows, MEMORY_ROWS);
    for (guint i = 0; i < shown; i++) {
        const struct allocation *allocation = rows->pdata[i];
        const struct memory_row *row = &allocation->sum;
        table_cell(table, allocation->at);
        table_cell(table, allocation->name);
        table_cell(table, COUNT(row->allocated));
        table_cell(table, BYTES(row->allocated_bytes));
        table_cell(table, BYTES(row->largest_bytes));
        if (row->leaked)
            table_cellf(table, "%s in %s", BYTES(row->leaked_bytes), COUNT(row->leaked));
        table_end_row(table);
    }
    table_print(table, report->out, rows->len - shown);
}
