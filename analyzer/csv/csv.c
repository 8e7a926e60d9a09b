/* --format csv, a row for each kernel, transfer or call and the line it came from; and --format
 * commands, a row for each command. Both follow RFC 4180, with line feeds alone. */
#include "analyzer/extension.h"
#include "analyzer/text/text.h"

#include <inttypes.h>

/* A spreadsheet would run a cell that starts like a formula, even a quoted one. */
static void add_text(GString *line, const char *text) {
    g_autofree char *safe = text_safe(text ?: "");
    char first = safe[strspn(safe, " ")];
    bool quoted = strpbrk(safe, ",;\"");
    if (quoted) g_string_append_c(line, '"');
    if (first && strchr("=+-@", first)) g_string_append_c(line, '\'');
    for (const char *at = safe; *at; at++) {
        if (*at == '"') g_string_append_c(line, '"');
        g_string_append_c(line, *at);
    }
    g_string_append(line, quoted ? "\"," : ",");
}

static void add_number(GString *line, uint64_t value, bool known) {
    if (known) g_string_append_printf(line, "%" PRIu64, value);
    g_string_append_c(line, ',');
}

static void end_line(GString *line, FILE *out) {
    line->str[line->len - 1] = '\n';
    fwrite(line->str, 1, line->len, out);
    g_string_truncate(line, 0);
}

#define SITE_TITLES "kind,name,label,device,global,local,buffer,region,function,file,line,"

static void add_site(GString *line, const struct profile *profile, const struct site *site,
                     const struct frame *user) {
    add_text(line, op_name(site->op));
    add_text(line, site_name(site));
    add_text(line, site_label(profile, site));
    add_text(line, site->device ? device_label(profile, site->device) : NULL);
    add_text(line, extent_text(site->global, site->dimensions));
    add_text(line, extent_text(site->local, site->local[0] ? site->dimensions : 0));
    add_text(line, site->buffer ? buffer_text(site->buffer) : NULL);
    add_text(line, region_text(site->region));
    add_text(line, user ? frame_name(user) : NULL);
    add_text(line, user ? user->file : NULL);
    add_number(line, user ? user->line : 0, user && user->line);
}

static void add_figures(GString *line, const struct figures *figures) {
    uint64_t sums[] = {figures->count,
                       figures->untimed,
                       figures->errors,
                       figures->bytes,
                       figures_total_ns(figures),
                       figures->estimated_ns,
                       figures_margin_ns(figures),
                       figures->host_ns};
    uint64_t times[] = {figures_mean_ns(figures), figures->time.min_ns,
                        total_median_ns(&figures->time), figures->time.max_ns};
    for (size_t i = 0; i < G_N_ELEMENTS(sums); i++) add_number(line, sums[i], true);
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        add_number(line, times[i], figures->time.count);
}

static void write_groups(const struct report *report, unsigned set, GString *line) {
    g_autoptr(GPtrArray) rows =
        rows_group(report->profile->rows, set,
                   BY_NAME | BY_DEVICE | BY_SIZE | BY_BUFFER_TEXT | BY_REGION | BY_USER_LINE);
    rows_sort(rows, report->options->sort);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = rows->pdata[i];
        const struct stack *stack = row->site->stack;
        add_site(line, report->profile, row->site, stack->depth ? stack->frames[0] : NULL);
        add_figures(line, &row->figures);
        end_line(line, report->out);
    }
}

static bool write_csv(const struct report *report, GError **error G_GNUC_UNUSED) {
    g_autoptr(GString) line = g_string_new("");
    fputs(SITE_TITLES "count,untimed,errors,bytes,total_ns,estimated_ns,total_error_ns,host_ns,"
                      "mean_ns,min_ns,median_ns,max_ns\n",
          report->out);
    write_groups(report, ROWS_COMMANDS, line);
    write_groups(report, ROWS_CALLS, line);
    return true;
}

static void add_command(GString *line, const struct trace *trace, const struct event *event) {
    const struct command_record *command = &event->record.command;
    const struct stamps *stamps = &command->stamps;
    const struct identity *identity = &trace->identity;
    add_number(line, identity->pid, true);
    add_number(line, identity->rank, identity->rank != NO_RANK);
    add_number(line, trace->threads[command->thread].tid, true);
    g_string_append_printf(line, "%u,%s,%d,", command->queue,
                           command_state_text(command->state, event->timed), command->error);
    add_number(line, command->bytes, true);
    add_number(line, command->enter_ns - identity->start_ns, true);
    add_number(line, command->return_ns - command->enter_ns, true);
    add_number(line, stamps->start_ns - stamps->queued_ns, event->timed);
    add_number(line, stamps->end_ns - stamps->start_ns, event->timed);
}

static void write_trace(const struct report *report, const struct trace *trace) {
    g_autoptr(GPtrArray) sites = g_ptr_array_new_with_free_func(g_free); /* their cells, by id */
    g_ptr_array_set_size(sites, (int)trace->site_count);
    g_autoptr(GString) line = g_string_new("");
    struct stream *stream = stream_open(trace);
    for (const struct event *event; !ferror(report->out) && (event = stream_next(stream));) {
        if (event->record.kind != RECORD_COMMAND || !event->selected) continue;
        void **cells = &sites->pdata[event->record.command.site];
        if (*cells) {
            g_string_append(line, *cells);
        } else {
            add_site(line, report->profile, event->site, stack_user_frame(event->site->stack));
            *cells = g_strdup(line->str);
        }
        add_command(line, trace, event);
        end_line(line, report->out);
    }
    stream_close(stream);
}

static bool write_commands(const struct report *report, GError **error) {
    fputs(SITE_TITLES "pid,rank,thread,queue,state,error,bytes,enqueued_ns,host_ns,delay_ns,"
                      "duration_ns\n",
          report->out);
    for (guint i = 0; i < report->profile->processes->len; i++) {
        const struct process *process = report->profile->processes->pdata[i];
        struct trace *trace = trace_open(process->identity.path, report->options, error);
        if (!trace) return false;
        write_trace(report, trace);
        trace_close(trace);
    }
    return true;
}

const struct output output_csv = {"csv", "For spreadsheets: totals by kernel, size and line",
                                  .write = write_csv};
const struct output output_commands = {"commands", "CSV with the duration of each command",
                                       .needs_traces = true, .write = write_commands};
