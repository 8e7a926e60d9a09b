#include "analyzer/report/listing.h"

#include "analyzer/base/each.h"
#include "analyzer/host/host.h"
#include "analyzer/model/names.h"
#include "analyzer/report/host.h"
#include "analyzer/report/line_figures.h"
#include "analyzer/report/rows.h"
#include "analyzer/source/host_source.h"
#include "analyzer/symbols/symbols.h"

#define COLUMNS(host) "commands:count|device:time|idle:time|waits:time|" host "line:id|source:code"

/* The last two columns follow those of host samples, if there are any. */
static void add_row(struct table *table, const struct line_figures *line, struct cell number,
                    const char *text) {
    struct cell cells[8] = {
        NONZERO(line->work.count),      line->work.count ? total_cell(&line->work) : EMPTY,
        NONZERO(line->idle_ns),         NONZERO(line->wait_ns),
        sampled_cell(line->running_ns), sampled_cell(line->blocked_ns)};
    cells[table->column_count - 2] = number;
    cells[table->column_count - 1] = TEXT(text);
    table_add(table, 0, cells, table->column_count);
}

static const struct line_figures no_figures;

static void add_line(struct table *table, const struct listing *listing,
                     const struct host_source *source, uint32_t number) {
    const struct line_figures *line =
        listing->figures ? g_hash_table_lookup(listing->figures, GUINT_TO_POINTER(number)) : NULL;
    g_autofree char *text = source ? host_source_line(source, number) : NULL;
    if (!text && line) text = g_strdup_printf("(in %s)", frame_name(line->frame));
    add_row(table, line ?: &no_figures, NUMBER(number), text);
}

static int by_number(const void *left, const void *right) {
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void add_lines(struct table *table, const struct listing *listing,
                      const struct host_source *source) {
    uint64_t count = source ? source->starts->len : 0, next = 1;
    while (count <= listing->whole_up_to && next <= count) add_line(table, listing, source, next++);
    g_array_sort(listing->lines, by_number);
    FOR_EACH_IN (const uint32_t, line, listing->lines) {
        uint64_t context = *line <= count ? listing->context : 0;
        uint64_t first = *line - MIN(context, *line),
                 last = MIN(*line + context, MAX(count, *line));
        if (first > next && next > 1 && *line <= count) add_row(table, &no_figures, EMPTY, "...");
        for (next = MAX(next, first); next <= last; next++) add_line(table, listing, source, next);
    }
}

/* A script is read when it runs. So is all else, for all that a JSON profile tells. */
static uint64_t compiled_unix_ns(const struct profile *profile, const struct frame *frame) {
    uint64_t time_ns = frame->module ? module_modified_ns(frame->module) : 0;
    if (time_ns) return time_ns;
    FOR_EACH (const struct process, process, profile->processes)
        time_ns = MAX(time_ns, process->identity.start_unix_ns);
    return time_ns;
}

static const char *change_text(const struct profile *profile, const struct listing *listing,
                               const struct host_source *source) {
    const struct frame *last = NULL;
    if (!listing->figures) return NULL;
    FOR_EACH_VALUE (const struct line_figures, line, listing->figures)
        if (!last || line->frame->line > last->line) last = line->frame;
    if (last && last->line > source->starts->len)
        return intern_printf("%s has no line %u: it is not the file that ran.", source->path,
                             last->line);
    if (last && source->modified_unix_ns > compiled_unix_ns(profile, last))
        return intern_printf("%s is newer than the program that ran: if it has changed, figures "
                             "may stand beside the wrong lines.",
                             source->path);
    return NULL;
}

struct table *listing_table(const struct report *report, const struct listing *listing,
                            const char **problem) {
    g_autoptr(GError) error = NULL;
    struct host_source *source = listing->path ? host_source_read(listing->path, &error) : NULL;
    struct table *table = table_new(
        "Source", intern_printf(": %s", source ? source->path : listing->file),
        host_rows(report->profile, HOST_PROGRAM)->len ? COLUMNS("running:time|blocked:time|")
                                                      : COLUMNS(""));
    add_lines(table, listing, source);
    if (source && listing->whole_up_to && source->starts->len > listing->whole_up_to)
        table_note(table, "These are the lines near figures; --all shows all %s.",
                   COUNT(source->starts->len));
    *problem = source  ? change_text(report->profile, listing, source)
               : error ? intern_printf("%s, so its text is left out.", error->message)
                       : NULL;
    if (*problem) table_note(table, "%s", *problem);
    if (source) host_source_free(source);
    return table;
}
