/* The region tree in the text report. */
#include "analyzer/text/text.h"
#include "analyzer/regions/regions.h"

enum { USUAL_ROWS = 40, MAX_INDENT = 12 };

static uint64_t mean_ns(const struct region_row *row) {
    return row->count > row->recursions ? row->wall_ns / (row->count - row->recursions) : 0;
}

/* A region that only enqueues is short on the host, yet may hold most of the device's time. */
static uint64_t weight(const struct region_row *row, enum sort_order order) {
    switch (order) {
    case SORT_COUNT: return row->count;
    case SORT_MEAN: return mean_ns(row);
    case SORT_MAX: return row->max_ns;
    case SORT_NAME: return 0;
    default: return MAX(row->wall_ns, row->device_ns);
    }
}

static int compare_rows(const void *left, const void *right, void *data) {
    const struct region_row *a = *(struct region_row *const *)left;
    const struct region_row *b = *(struct region_row *const *)right;
    enum sort_order order = *(const enum sort_order *)data;
    return COMPARE(weight(b, order), weight(a, order)) ?: region_compare(a->region, b->region);
}

/* The set of the first `limit` regions in this order, with their ancestors. */
static GHashTable *choose(GPtrArray *rows, enum sort_order order, unsigned limit) {
    GHashTable *chosen = g_hash_table_new(NULL, NULL);
    GPtrArray *ranked = g_ptr_array_copy(rows, NULL, NULL);
    g_ptr_array_sort_with_data(ranked, compare_rows, &order);
    for (guint i = 0; i < ranked->len && g_hash_table_size(chosen) < limit; i++) {
        const struct region *region = ((struct region_row *)ranked->pdata[i])->region;
        while (region && g_hash_table_add(chosen, (void *)region)) region = region->parent;
    }
    g_ptr_array_unref(ranked);
    return chosen;
}

static void name_cell(struct table *table, const struct region_row *row) {
    int indent = 2 * (int)MIN(row->region->depth - 1, MAX_INDENT);
    table_cellf(table, "%*s%s%s", indent, "", row->region->name, row->open ? " (open)" : "");
}

static void print_row(struct table *table, const struct region_row *row, bool several_threads) {
    name_cell(table, row);
    table_cell(table, COUNT(row->count));
    table_cell(table, several_threads ? COUNT(row->threads) : "");
    table_cell(table, DURATION(row->wall_ns));
    table_cell(table, DURATION(row->self_ns));
    table_cell(table, DURATION(mean_ns(row)));
    table_cell(table, row->max_ns ? DURATION(row->max_ns) : "-");
    table_cell(table, row->wait_ns ? DURATION(row->wait_ns) : "");
    const char *mark = row->device_incomplete ? ">" : row->device_estimated_ns ? "~" : "";
    if (row->device_ns || row->device_incomplete) {
        table_cellf(table, "%s%s", mark, DURATION(row->device_ns));
    } else {
        table_cell(table, row->commands ? "-" : "");
    }
    table_cell(table, row->busiest ? row->busiest : "");
}

static void print_rates(FILE *out, GPtrArray *rows) {
    struct table *table = NULL;
    for (guint i = 0; i < rows->len; i++) {
        const struct region_row *row = rows->pdata[i];
        if (!row->operations && !row->bytes) continue;
        if (!table) table = table_new("<counted in|operations|Mop/s|bytes|rate");
        double per_ns = row->wall_ns ? (double)row->operations / (double)row->wall_ns : 0;
        table_cell(table, region_text(row->region));
        table_cell(table, COUNT(row->operations));
        table_cellf(table, "%.1f", 1e3 * per_ns);
        table_cell(table, row->bytes ? BYTES(row->bytes) : "");
        table_cell(table, row->bytes ? RATE(row->bytes, row->wall_ns) : "");
    }
    if (!table) return;
    fputc('\n', out);
    table_print(table, out, 0);
}

static void print_notes(const struct report *report, const GPtrArray *rows) {
    struct region_row all = {0};
    for (guint i = 0; i < rows->len; i++) {
        const struct region_row *row = rows->pdata[i];
        all.open += row->open;
        all.interval |= row->interval;
        all.device_incomplete |= row->device_incomplete;
        if (!row->region->parent) all.device_ns += row->device_ns;
    }
    struct figures work = rows_sum(report->profile->rows, ROWS_WORK);
    uint64_t device_ns = figures_total_ns(&work);
    if (!all.interval && device_ns > all.device_ns)
        text_line(report->out, "Device time outside all regions: %s (%s).",
                  DURATION(device_ns - all.device_ns), SHARE(device_ns - all.device_ns, device_ns));
    if (report->options->filters.from_ns || report->options->filters.to_ns)
        text_line(report->out, "The trace holds calls and host times as periodic sums, so for them "
                               "the window's edges are approximate.");
    if (all.open)
        text_line(report->out,
                  "(open): not ended when the trace ends; its time so far is counted.");
    if (all.device_incomplete)
        text_line(report->out, ">: at least. An interval's commands are found on the timeline, "
                               "which does not hold all of its visits or their times.");
}

void regions_print(const struct report *report, const void *result) {
    enum sort_order order = report->options->sort;
    GPtrArray *rows = regions_in_order((GHashTable *)result, compare_rows, &order);
    GHashTable *chosen = choose(rows, order, options_row_limit(report->options, USUAL_ROWS));
    GPtrArray *shown = g_ptr_array_new();
    bool several_threads = false;
    for (guint i = 0; i < rows->len; i++) {
        struct region_row *row = rows->pdata[i];
        if (g_hash_table_contains(chosen, row->region)) g_ptr_array_add(shown, row);
        several_threads |= row->threads > 1;
    }
    if (rows->len) {
        text_heading(report->out,
                     several_threads ? "REGIONS, summed over threads and processes" : "REGIONS");
        struct table *table =
            table_new("<region|calls|threads|host|self|mean|max|waiting|device|<mostly");
        for (guint i = 0; i < shown->len; i++) print_row(table, shown->pdata[i], several_threads);
        table_print(table, report->out, rows->len - shown->len);
        print_notes(report, rows);
        print_rates(report->out, shown);
    }
    g_ptr_array_unref(shown);
    g_hash_table_unref(chosen);
    g_ptr_array_unref(rows);
}
