/* The tree of the program's regions. */
#include "analyzer/regions/regions.h"
#include "analyzer/base/each.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"
#include "analyzer/regions/rows.h"
#include "analyzer/report/output.h"
#include "analyzer/table/table.h"

enum { USUAL_ROWS = 40 };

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

/* The first few regions in the order asked for, with their ancestors; depth first. */
static GPtrArray *shown_rows(const struct report *report, GHashTable *regions) {
    enum sort_order order = report->options->sort;
    g_autoptr(GPtrArray) rows = regions_in_order(regions, compare_rows, &order);
    g_autoptr(GPtrArray) ranked = g_ptr_array_copy(rows, NULL, NULL);
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    g_ptr_array_sort_with_data(ranked, compare_rows, &order);
    FOR_EACH (const struct region_row, row, ranked) {
        if (g_hash_table_size(chosen) >= options_row_limit(report->options, USUAL_ROWS)) break;
        const struct region *region = row->region;
        while (region && g_hash_table_add(chosen, (void *)region)) region = region->parent;
    }
    GPtrArray *shown = g_ptr_array_new();
    FOR_EACH (struct region_row, row, rows)
        if (g_hash_table_contains(chosen, row->region)) g_ptr_array_add(shown, row);
    return shown;
}

static struct cell device_cell(const struct region_row *row) {
    if (row->device_incomplete) return (struct cell){CELL_AT_LEAST, .value = row->device_ns};
    if (row->device_ns) return ESTIMATE_IF(row->device_estimated_ns, row->device_ns);
    return row->commands ? KNOWN_IF(false, 0) : EMPTY;
}

static void add_notes(struct table *table, const struct report *report, const GPtrArray *rows) {
    struct region_row all = {0};
    FOR_EACH (const struct region_row, row, rows) {
        all.open += row->open;
        all.interval |= row->interval;
        all.device_incomplete |= row->device_incomplete;
        if (!row->region->parent) all.device_ns += row->device_ns;
    }
    struct figures work = rows_sum(report->profile->rows, ROWS_WORK);
    uint64_t device_ns = figures_total_ns(&work);
    if (!all.interval && device_ns > all.device_ns)
        table_note(table, "Device time outside all regions: %s (%s).",
                   DURATION(device_ns - all.device_ns),
                   SHARE(device_ns - all.device_ns, device_ns));
    if (report->options->filters.from_ns || report->options->filters.to_ns)
        table_note(table, "The trace holds calls and host times as periodic sums, so for them "
                          "the window's edges are approximate.");
    if (all.open)
        table_note(table, "(open): not ended when the trace ends; its time so far is counted.");
    if (all.device_incomplete)
        table_note(table, ">: at least. Some of its commands have no valid time or, in an "
                          "interval, are not on the timeline.");
}

struct table *regions_table(const struct report *report) {
    GHashTable *regions = regions_of(report->profile);
    if (!regions) return NULL;
    g_autoptr(GPtrArray) all = regions_by_name(regions);
    g_autoptr(GPtrArray) shown = shown_rows(report, regions);
    bool several_threads = false;
    FOR_EACH (const struct region_row, row, all) several_threads |= row->threads > 1;
    struct table *table =
        table_new("Regions", several_threads ? ", summed over threads and processes" : "",
                  "region:name|calls:count|threads:count|host:time|self:time|mean:time|max:time|"
                  "waiting:time|device:time|mostly:name");
    FOR_EACH (const struct region_row, row, shown)
        table_add(table, row->region->depth - 1,
                  CELLS(TEXT(intern_printf("%s%s", row->region->name, row->open ? " (open)" : "")),
                        NUMBER(row->count), NUMBER_IF(several_threads, row->threads),
                        NUMBER(row->wall_ns), NUMBER(row->self_ns), NUMBER(mean_ns(row)),
                        KNOWN_IF(row->max_ns, row->max_ns), NONZERO(row->wait_ns), device_cell(row),
                        TEXT(row->busiest)));
    table->left_out = all->len - shown->len;
    add_notes(table, report, all);
    return table;
}

struct table *region_rates_table(const struct report *report) {
    GHashTable *regions = regions_of(report->profile);
    if (!regions) return NULL;
    g_autoptr(GPtrArray) shown = shown_rows(report, regions);
    struct table *table = table_new(
        "Region rates", "", "counted in:name|operations:count|Mop/s:ratio|bytes:bytes|rate:rate");
    FOR_EACH (const struct region_row, row, shown) {
        if (!row->operations && !row->bytes) continue;
        struct cell speed = QUOTIENT(row->operations, row->wall_ns / 1e3);
        speed.text = intern_printf("%.1f", cell_number(&table->columns[2], &speed));
        ROW(table, TEXT(region_text(row->region)), NUMBER(row->operations), speed,
            NONZERO(row->bytes), row->bytes ? QUOTIENT(row->bytes, row->wall_ns) : EMPTY);
    }
    if (!table->depths->len) g_clear_pointer(&table, table_free);
    return table;
}
