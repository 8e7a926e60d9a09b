/* --format csv, a row for each kernel, transfer or call and the line it came from; and --format
 * commands, a row for each command. Scripts rely on the columns of both. */
#include "analyzer/base/each.h"
#include "analyzer/export/axis.h"
#include "analyzer/model/lines.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"
#include "analyzer/report/report.h"
#include "analyzer/report/rows.h"
#include "analyzer/table/print.h"

#define SITE_COLUMNS                                                                               \
    "kind:word|name:name|label:name|device:name|global:word|local:word|buffer:name|region:name|"   \
    "function:name|file:name|line:id|"

enum { SITE_COLUMN_COUNT = 11 };

static void append_site(GString *line, const struct table *table, const struct profile *profile,
                        const struct site *site, const struct frame *user) {
    csv_append(line, table->columns,
               CELLS(TEXT(op_name(site->op)), TEXT(site_name(site)),
                     TEXT(site_label(profile, site)),
                     TEXT(site->device ? device_label(profile, site->device) : NULL),
                     TEXT(extent_text(site->global, site->dimensions)),
                     TEXT(extent_text(site->local, site->local[0] ? site->dimensions : 0)),
                     TEXT(site->buffer ? buffer_text(site->buffer) : NULL),
                     TEXT(region_text(site->region)), TEXT(user ? frame_name(user) : NULL),
                     TEXT(user ? user->file : NULL), NONZERO(user ? user->line : 0)));
}

static void print_totals(const struct report *report, const struct table *table, unsigned set) {
    g_autoptr(GString) line = g_string_new("");
    g_autoptr(GPtrArray) rows =
        rows_group(report->profile->rows, set,
                   BY_NAME | BY_DEVICE | BY_SIZE | BY_BUFFER_TEXT | BY_REGION | BY_USER_LINE);
    rows_sort(rows, report->options->sort);
    FOR_EACH (const struct row, row, rows) {
        const struct stack *stack = row->site->stack;
        const struct figures *figures = &row->figures;
        append_site(line, table, report->profile, row->site,
                    stack->depth ? stack->frames[0] : NULL);
        csv_append(line, table->columns + SITE_COLUMN_COUNT,
                   CELLS(NUMBER(figures->count), NUMBER(figures->untimed), NUMBER(figures->errors),
                         NUMBER(figures->bytes), NUMBER(figures_total_ns(figures)),
                         NUMBER(figures_estimated_part_ns(figures)),
                         NUMBER(figures_margin_ns(figures)), NUMBER(figures->host_ns),
                         timed_cell(figures, figures_mean_ns(figures)),
                         timed_cell(figures, figures->time.min_ns),
                         timed_cell(figures, total_median_ns(&figures->time)),
                         timed_cell(figures, figures->time.max_ns), NUMBER(figures->invalid)));
        csv_print_line(line, report->out);
    }
}

static bool write_csv(const struct report *report, GError **error) {
    /* CSV cannot say that it leaves rows out, so it does that only when asked to. */
    struct options whole = *report->options;
    whole.all = !whole.top;
    if (whole.table || whole.annotate)
        return report_print(&(struct report){report->profile, &whole, report->out}, table_print_csv,
                            error);
    struct table *table = table_new(
        "", "",
        SITE_COLUMNS
        "count:count|untimed:count|errors:count|bytes:bytes|total_ns:time|estimated_ns:time|"
        "total_error_ns:margin|host_ns:time|mean_ns:time|min_ns:time|median_ns:time|max_ns:time|"
        "invalid:count");
    table_print_csv(table, report->out);
    print_totals(report, table, ROWS_COMMANDS);
    print_totals(report, table, ROWS_CALLS);
    table_free(table);
    return true;
}

struct writer {
    const struct table *table;
    FILE *out;
};

static bool print_commands(const struct axis *axis, void *data) {
    const struct writer *writer = data;
    const struct identity *identity = &axis->trace->identity;
    g_autoptr(GPtrArray) sites = g_ptr_array_new_with_free_func(g_free); /* their cells, by id */
    g_ptr_array_set_size(sites, (int)axis->trace->site_count);
    g_autoptr(GString) line = g_string_new("");
    for (const struct event *event; !ferror(writer->out) && (event = axis_next(axis));) {
        if (event->record.kind != RECORD_COMMAND) continue;
        const struct command_record *command = &event->record.command;
        void **cells = &sites->pdata[event->site_id];
        if (*cells) {
            g_string_append(line, *cells);
        } else {
            append_site(line, writer->table, axis->profile, event->site,
                        stack_user_frame(lines_raise(axis->profile->lines, event->site->stack)));
            *cells = g_strdup(line->str);
        }
        csv_append(
            line, writer->table->columns + SITE_COLUMN_COUNT,
            CELLS(NUMBER(identity->pid), NUMBER_IF(identity->rank != NO_RANK, identity->rank),
                  NUMBER(axis->trace->threads[event->thread].tid), NUMBER(event->queue),
                  TEXT(command_state_text(command->state, event->timed)), NUMBER(command->error),
                  NUMBER(command->bytes), NUMBER(command->enter_ns - identity->start_ns),
                  NUMBER(command->return_ns - command->enter_ns),
                  NUMBER_IF(event->timed, command->stamps.start_ns - command->stamps.queued_ns),
                  NUMBER_IF(event->timed, event_device_ns(event))));
        csv_print_line(line, writer->out);
    }
    return !ferror(writer->out);
}

static bool write_commands(const struct report *report, GError **error) {
    struct table *table = table_new(
        "", "",
        SITE_COLUMNS
        "pid:id|rank:id|thread:id|queue:id|state:word|error:id|bytes:bytes|enqueued_ns:time|"
        "host_ns:time|delay_ns:time|duration_ns:time");
    table_print_csv(table, report->out);
    bool read = axis_each(report, print_commands, &(struct writer){table, report->out}, error);
    table_free(table);
    return read;
}

const struct output output_csv = {"csv", "For spreadsheets: totals by kernel, size and line",
                                  .takes_table = true, .write = write_csv};
const struct output output_commands = {"commands", "CSV with the duration of each command",
                                       .needs_traces = true, .write = write_commands};
