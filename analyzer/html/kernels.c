/* What a click on a kernel opens: its figures, histogram, work sizes, callers and source. */
#include "analyzer/base/each.h"
#include "analyzer/html/page.h"
#include "analyzer/json/values.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"
#include "analyzer/report/rows.h"
#include "analyzer/source/host_source.h"
#include "analyzer/source/source.h"
#include "format/codec.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_SIZES = 12,
    MAX_CALLERS = 12,
    MAX_FRAMES = 40, /* the innermost */
    HISTOGRAM_BARS = 48,
    MAX_SOURCE_LINES = 400, /* of one kernel */
    SOURCES_STOP_BYTES = 1500000,
};

/* "~100 ms +-3 ms" */
static const char *total_text(const struct figures *figures) {
    if (!figures->estimated) return intern_text(TOTAL(figures));
    return intern_printf("%s +-%s", TOTAL(figures), DURATION(figures_margin_ns(figures)));
}

static const char *launches_text(const struct figures *figures) {
    return intern_printf("%s launch%s", COUNT(figures->count), figures->count == 1 ? "" : "es");
}

/* Where a bucket starts, as log(1 + ns), within the total's extremes. */
static double bucket_edge(const struct total *time, uint32_t index) {
    if (index == 0) return log1p((double)time->min_ns);
    if (index >= TOTAL_BUCKETS) return log1p((double)time->max_ns);
    return log1p((double)total_bucket_ns(time, index - 1) / 2 +
                 (double)total_bucket_ns(time, index) / 2);
}

/* Bars of equal width on a logarithmic axis, from the shortest launch to the longest. A bucket
 * that lies across the end of a bar is split, or bars with one more would look like peaks. */
static void add_histogram(json_t *list, const struct total *time) {
    g_autofree struct total_bucket *buckets = total_buckets(time);
    if (!buckets) return;
    double low = log1p((double)time->min_ns), range = log1p((double)time->max_ns) - low;
    unsigned bars = (unsigned)CLAMP(range * 128, 1, HISTOGRAM_BARS);
    uint64_t passed = 0, drawn = 0;
    for (uint32_t bar = 1, next = 0; bar <= bars; bar++) {
        double end = bar < bars ? low + range * bar / bars : INFINITY;
        while (next < time->used && bucket_edge(time, buckets[next].index + 1) <= end)
            passed += buckets[next++].count;
        uint64_t below = passed;
        if (next < time->used) {
            double from = bucket_edge(time, buckets[next].index);
            double share = (end - from) / (bucket_edge(time, buckets[next].index + 1) - from);
            if (from < end) below += (uint64_t)round(share * (double)buckets[next].count);
        }
        json_array_append_new(list, json_integer((json_int_t)(below - drawn)));
        drawn = below;
    }
}

static void add_sizes(struct page *page, json_t *object, const struct row *kernel) {
    g_autoptr(GPtrArray) rows = rows_group(kernel->members, ROWS_KERNELS, BY_SIZE);
    struct table *table = table_new(
        "", "",
        "global / "
        "local:word|total:time|95%:margin|launches:count|mean:time|min:time|median:time|max:time");
    guint shown = table_limit(table, rows->len, &(struct options){0}, MAX_SIZES);
    for (guint i = 0; i < shown; i++) {
        const struct row *row = rows->pdata[i];
        const struct figures *figures = &row->figures;
        ROW(table, TEXT(size_text(row->site)), total_cell(figures), margin_cell(figures),
            NUMBER(figures->count), timed_cell(figures, figures_mean_ns(figures)),
            timed_cell(figures, figures->time.min_ns),
            timed_cell(figures, total_median_ns(&figures->time)),
            timed_cell(figures, figures->time.max_ns));
    }
    json_object_set_new(object, "sizes", page_table(page, table));
    table_free(table);
}

static void add_frames(struct page *page, json_t *caller, const struct stack *stack) {
    const struct frame *user = stack_user_frame(stack);
    uint32_t first = MIN(stack_runtime_depth(stack), stack->depth);
    json_object_set_new(caller, "cut",
                        json_boolean(stack->cut || stack->depth - first > MAX_FRAMES));
    first = MAX(first, stack->depth - MIN(stack->depth, MAX_FRAMES));
    json_t *frames = add_list(caller, "frames");
    for (uint32_t i = first; i < stack->depth; i++) {
        if (stack->frames[i] == user) set_number(caller, "own", i - first);
        json_array_append_new(frames,
                              json_pack("[II]", page_name(page, frame_text(stack->frames[i])),
                                        page_line(page, stack->frames[i])));
    }
}

static void add_callers(struct page *page, json_t *object, const struct row *kernel) {
    g_autoptr(GPtrArray) rows = rows_group(kernel->members, ROWS_KERNELS, BY_STACK);
    json_t *list = add_list(object, "callers");
    for (guint i = 0; i < MIN(rows->len, MAX_CALLERS); i++) {
        const struct row *row = rows->pdata[i];
        json_t *caller = add_row(list);
        set_text(caller, "total", total_text(&row->figures));
        set_text(caller, "share",
                 SHARE(figures_total_ns(&row->figures), figures_total_ns(&kernel->figures)));
        set_text(caller, "launches", launches_text(&row->figures));
        add_frames(page, caller, row->site->stack);
    }
    set_number(object, "callers_left_out", rows->len - json_array_size(list));
}

/* A definition may start some lines before its name. */
static unsigned lines_before(const char *text, const char *name) {
    g_autofree char *word = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("(?<![\\w$])%s(?![\\w$])", word);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, text, G_REGEX_RAW, 0);
    if (!parts || !parts[0] || !parts[1]) return 0;
    unsigned lines = 0;
    for (const char *at = parts[0]; *at; at++)
        lines += *at == '\n' || (*at == '\r' && at[1] != '\n');
    return lines;
}

/* Lines are names too, so sources that repeat are stored once. They stop short of the limit on
 * names, to leave room for the rest of the page. */
static void add_source(struct page *page, json_t *object, const struct kernel *kernel) {
    const char *source = kernel->program ? kernel->program->source : NULL;
    if (!source || page->report->options->no_source) return;
    struct source_kernel found;
    bool is_found = source_find_kernel(string_of(source), kernel->name, &found);
    if (!is_found) found = (struct source_kernel){.line = 1, .end = strlen(source)};
    g_free(found.file);
    g_autofree char *text = g_strndup(source + found.begin, found.end - found.begin);

    json_t *listing = add_object(object, "source"), *list = add_list(listing, "lines");
    size_t count = 0;
    for (const char *at = text, *next = NULL; *at; at = next) {
        size_t length = source_line_length(at, &next);
        if (count++ >= MAX_SOURCE_LINES || page->name_bytes > SOURCES_STOP_BYTES) continue;
        g_autofree char *raw = g_strndup(at, length);
        g_auto(GStrv) pieces = g_strsplit(raw, "\t", 0);
        g_autofree char *line = g_strjoinv("    ", pieces);
        json_array_append_new(list, json_integer(page_name(page, line)));
    }
    unsigned before = is_found ? lines_before(text, kernel->name) : 0;
    set_number(listing, "first_line", found.line - MIN(before, found.line));
    set_number(listing, "left_out", count - json_array_size(list));
    json_object_set_new(listing, "whole_program", json_boolean(!is_found));
}

static const char *facts_text(const struct profile *profile, const struct row *row) {
    const struct figures *figures = &row->figures;
    uint64_t timed = figures->time.count;
    struct site most = group_resources(row);
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%s in %s", total_text(figures), launches_text(figures));
    if (timed < figures->count) g_string_append_printf(text, ", %s timed", COUNT(timed));
    if (timed)
        g_string_append_printf(text, ", mean queue delay %s",
                               DURATION(figures_queue_delay_ns(figures) / timed));
    if (most.local_bytes)
        g_string_append_printf(text, ", %s of local memory", BYTES(most.local_bytes));
    if (most.private_bytes)
        g_string_append_printf(text, ", %s of private memory", BYTES(most.private_bytes));
    return intern_printf("%s, on %s", text->str, device_label(profile, row->site->device));
}

static void set_kernel(struct page *page, json_t *object, const struct row *row) {
    const struct profile *profile = page->report->profile;
    const struct kernel *kernel = row->site->kernel;
    set_number(object, "label", page_name(page, site_title(profile, row->site)));
    set_number(object, "facts", page_name(page, facts_text(profile, row)));
    set_number(object, "position", page_name(page, kernel_position(kernel)));
    set_number(object, "options", page_name(page, options_text(kernel->program)));
    set_number(object, "timed", row->figures.time.count);
    set_number(object, "min_ns", row->figures.time.min_ns);
    set_number(object, "max_ns", row->figures.time.max_ns);
    add_histogram(add_list(object, "histogram"), &row->figures.time);
    add_sizes(page, object, row);
}

/* Sources come last, since they are the first to go when there are too many names. */
void page_add_kernels(struct page *page) {
    const GPtrArray *rows = page->kernels;
    json_t *list = add_list(page->data, "kernels");
    FOR_EACH (const struct row, row, rows) set_kernel(page, add_row(list), row);
    for (guint i = 0; i < rows->len; i++)
        add_callers(page, json_array_get(list, i), rows->pdata[i]);
    for (guint i = 0; i < rows->len; i++)
        add_source(page, json_array_get(list, i),
                   ((const struct row *)rows->pdata[i])->site->kernel);
}
