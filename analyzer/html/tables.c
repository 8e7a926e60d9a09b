/* The page's plain tables. Cells are numbers, so that the page can sort them. */
#include "analyzer/explain/explain.h"
#include "analyzer/html/page.h"
#include "analyzer/ranks/ranks.h"
#include "analyzer/regions/regions.h"

enum { MAX_ROWS = 500 };

struct sheet {
    struct page *page;
    json_t *cells; /* row after row */
    guint rows;    /* that the caller must fill in */
};

/* `columns` is like "line:name|total:ns", with the units of page/types.d.ts. */
static struct sheet sheet_new(struct page *page, const char *title, const char *columns,
                              guint rows) {
    struct sheet sheet = {page, NULL, MIN(rows, MAX_ROWS)};
    if (!rows) return sheet;
    json_t *table = add_row(json_object_get(page->data, "tables"));
    set_text(table, "title", title);
    set_text(table, "columns", columns);
    set_number(table, "left_out", rows - sheet.rows);
    sheet.cells = add_list(table, "cells");
    return sheet;
}

static void put_number(struct sheet *sheet, uint64_t value) {
    json_array_append_new(sheet->cells, json_integer((json_int_t)value));
}

static void put_name(struct sheet *sheet, const char *text) {
    put_number(sheet, page_name(sheet->page, text));
}

static void put_if_known(struct sheet *sheet, bool known, uint64_t value) {
    json_array_append_new(sheet->cells, known ? json_integer((json_int_t)value) : json_null());
}

/* Two cells: the total, and the part of it that is estimated. */
static void put_total(struct sheet *sheet, const struct figures *figures) {
    put_if_known(sheet, figures->time.count || figures->estimated, figures_total_ns(figures));
    put_if_known(sheet, figures->estimated, figures->estimated_ns);
}

/* From a whole stack: the group's own lacks the named callers of an unnamed frame. */
static const char *group_place_text(const struct row *group) {
    return place_text(((const struct row *)group->members->pdata[0])->site->stack);
}

static void add_lines(struct page *page) {
    g_autoptr(GPtrArray) launches = launch_rows(page->report->profile);
    g_autoptr(GPtrArray) rows = rows_group(launches, ROWS_WORK, BY_USER_LINE);
    rows_sort(rows, page->report->options->sort);
    struct sheet sheet =
        sheet_new(page, "Device time by line",
                  "line:name|launches:name|commands:count|total:ns|of it estimated:ns", rows->len);
    for (guint i = 0; i < sheet.rows; i++) {
        const struct row *row = rows->pdata[i];
        g_autofree char *labels = labels_text(page->report->profile, row->members);
        put_name(&sheet, group_place_text(row));
        put_name(&sheet, labels);
        put_number(&sheet, row->figures.count);
        put_total(&sheet, &row->figures);
    }
}

static void add_devices(struct page *page, const struct explanation *explanation) {
    struct sheet sheet = sheet_new(
        page, "Devices", "device:name|first to last work:ns|busy:ns|idle:ns|stalled:ns|unknown:ns",
        explanation->devices->len);
    for (guint i = 0; i < sheet.rows; i++) {
        const struct device_blame *blame = explanation->devices->pdata[i];
        put_name(&sheet, device_label(page->report->profile, blame->device));
        put_number(&sheet, device_span_ns(&blame->figures));
        put_number(&sheet, blame->figures.busy_ns);
        put_number(&sheet, blame->figures.idle_ns);
        put_if_known(&sheet, blame->figures.stall_ns, blame->figures.stall_ns);
        put_if_known(&sheet, blame->figures.unknown_ns, blame->figures.unknown_ns);
    }
}

static void add_idle(struct page *page, const struct explanation *explanation) {
    g_autoptr(GPtrArray) rows = idle_by_stack(explanation, stack_user_line);
    struct sheet sheet =
        sheet_new(page, "Idle time, by the line that ended it and what its thread did meanwhile",
                  "line:name|idle:ns|own code:ns|build:ns|MPI:ns|OpenCL:ns|waiting:ns|launching:ns",
                  rows->len);
    for (guint i = 0; i < sheet.rows; i++) {
        const struct site_blame *blame = rows->pdata[i];
        put_name(&sheet, place_text(blame->site->stack));
        put_number(&sheet, figures_idle_ns(&blame->figures));
        for (size_t column = 0; column < CAUSE_COUNT; column++) {
            uint64_t idle_ns = blame->figures.idle_ns[idle_columns[column]];
            put_if_known(&sheet, idle_ns, idle_ns);
        }
    }
}

static void add_waits(struct page *page, const struct explanation *explanation) {
    g_autoptr(GPtrArray) rows = waits_by_stack(explanation, stack_user_line);
    struct sheet sheet =
        sheet_new(page, "Host waits", "line:name|call:name|waited for:name|total:ns", rows->len);
    for (guint i = 0; i < sheet.rows; i++) {
        const struct wait_blame *blame = rows->pdata[i];
        put_name(&sheet, place_text(blame->wait->stack));
        put_name(&sheet, blame->wait->function);
        put_name(&sheet,
                 blame->command ? site_label(page->report->profile, blame->command) : NO_COMMAND);
        put_number(&sheet, blame->total_ns);
    }
}

static void add_transfers(struct page *page) {
    g_autoptr(GPtrArray) rows = report_groups(page->report, ROWS_TRANSFERS, BY_OP | BY_BUFFER_TEXT);
    struct sheet sheet = sheet_new(
        page, "Transfers",
        "buffer:name|kind:name|count:count|bytes:bytes|total:ns|of it estimated:ns", rows->len);
    for (guint i = 0; i < sheet.rows; i++) {
        const struct row *row = rows->pdata[i];
        put_name(&sheet, buffer_text(row->site->buffer));
        put_name(&sheet, op_name(row->site->op));
        put_number(&sheet, row->figures.count);
        put_number(&sheet, row->figures.bytes);
        put_total(&sheet, &row->figures);
    }
}

static void add_calls(struct page *page) {
    g_autoptr(GPtrArray) rows = profile_calls(page->report->profile);
    struct sheet sheet = sheet_new(
        page, "Host calls", "function:name|calls:count|errors:count|total:ns|mean:ns", rows->len);
    for (guint i = 0; i < sheet.rows; i++) {
        const struct function_row *row = rows->pdata[i];
        put_name(&sheet, row->name);
        put_number(&sheet, row->count);
        put_if_known(&sheet, row->errors, row->errors);
        put_number(&sheet, row->total_ns);
        put_number(&sheet, row->total_ns / MAX(row->count, 1));
    }
}

static void add_builds(struct page *page) {
    g_autoptr(GPtrArray) rows = report_groups(page->report, ROWS_BUILDS, BY_PROGRAM | BY_USER_LINE);
    struct sheet sheet = sheet_new(
        page, "Builds", "line:name|options:name|calls:count|errors:count|total:ns", rows->len);
    for (guint i = 0; i < sheet.rows; i++) {
        const struct row *row = rows->pdata[i];
        put_name(&sheet, group_place_text(row));
        put_name(&sheet, row->site->program ? row->site->program->options : NULL);
        put_number(&sheet, row->figures.calls);
        put_if_known(&sheet, row->figures.errors, row->figures.errors);
        put_number(&sheet, row->figures.host_ns);
    }
}

static void add_memory(struct page *page) {
    const struct profile *profile = page->report->profile;
    g_autoptr(GPtrArray) rows = allocation_rows(profile);
    g_autofree char *title = g_strdup_printf("Device memory, at most %s at a time",
                                             BYTES(profile_process_sum(profile).peak_bytes));
    struct sheet sheet = sheet_new(
        page, title,
        "allocated at:name|name:name|allocations:count|allocated:bytes|largest:bytes|leaked:bytes",
        rows->len);
    for (guint i = 0; i < sheet.rows; i++) {
        const struct allocation *allocation = rows->pdata[i];
        const struct memory_row *row = &allocation->sum;
        put_name(&sheet, allocation->at);
        put_name(&sheet, allocation->name);
        put_number(&sheet, row->allocated);
        put_number(&sheet, row->allocated_bytes);
        put_number(&sheet, row->largest_bytes);
        put_if_known(&sheet, row->leaked_bytes, row->leaked_bytes);
    }
}

static int by_wall_time(const void *left, const void *right) {
    const struct region_row *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(b->wall_ns, a->wall_ns);
}

static void add_regions(struct page *page) {
    g_autoptr(GPtrArray) rows = region_rows(page->report->profile);
    if (rows->len > MAX_ROWS) g_ptr_array_sort(rows, by_wall_time);
    struct sheet sheet =
        sheet_new(page, "Regions",
                  "region:name|visits:count|wall:ns|self:ns|device:ns|of it estimated:ns|waits:ns",
                  rows->len);
    for (guint i = 0; i < sheet.rows; i++) {
        const struct region_row *row = rows->pdata[i];
        put_name(&sheet, region_text(row->region));
        put_number(&sheet, row->count);
        put_number(&sheet, row->wall_ns);
        put_number(&sheet, row->self_ns);
        put_if_known(&sheet, !row->device_incomplete, row->device_ns);
        put_if_known(&sheet, row->device_estimated_ns, row->device_estimated_ns);
        put_number(&sheet, row->wait_ns);
    }
}

static void add_over_ranks(struct page *page, const struct job *job) {
    struct sheet sheet = sheet_new(page, "Over ranks",
                                   "time in:name|ranks:count|mean:ns|least:ns|on rank:id|most:ns|"
                                   "on rank:id|most over mean:permille|times are:name",
                                   job->statistics->len);
    for (guint i = 0; i < sheet.rows; i++) {
        const struct rank_statistic *row =
            &g_array_index(job->statistics, struct rank_statistic, i);
        put_name(&sheet, activity_text(row->activity));
        put_number(&sheet, row->spread.ranks);
        put_number(&sheet, spread_mean_ns(&row->spread));
        put_number(&sheet, row->spread.min_ns);
        put_number(&sheet, row->spread.min_rank);
        put_number(&sheet, row->spread.max_ns);
        put_number(&sheet, row->spread.max_rank);
        put_number(&sheet, (uint64_t)(spread_imbalance(&row->spread) * 1000));
        put_name(&sheet, row->spread.estimated ? "estimates" : NULL);
    }
}

static void add_barriers(struct page *page, const struct job *job) {
    struct sheet sheet = sheet_new(page, "Barriers",
                                   "line:name|ranks:name|calls:count|wait:ns|last rank:id|"
                                   "times last:count|it did more of:name",
                                   job->barriers->len);
    for (guint i = 0; i < sheet.rows; i++) {
        const struct barrier_site *site = &g_array_index(job->barriers, struct barrier_site, i);
        put_name(&sheet, stack_text(site->stack));
        put_name(&sheet, site->members);
        put_number(&sheet, site->wait.count);
        put_number(&sheet, site->wait.total_ns);
        put_if_known(&sheet, site->matched, site->last_rank);
        put_if_known(&sheet, site->matched, site->last_count);
        put_name(&sheet, site->excess_count ? excess_text(&site->excesses[0]) : NULL);
    }
}

void page_add_tables(struct page *page) {
    const struct explanation *explanation = explanation_of(page->report->profile);
    const struct job *job = profile_job(page->report->profile);
    add_list(page->data, "tables");
    if (job) add_over_ranks(page, job);
    if (job) add_barriers(page, job);
    add_lines(page);
    add_regions(page);
    if (explanation) add_devices(page, explanation);
    if (explanation) add_idle(page, explanation);
    if (explanation) add_waits(page, explanation);
    add_transfers(page);
    add_calls(page);
    add_builds(page);
    add_memory(page);
}
