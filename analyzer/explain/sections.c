/* The text report's account, and its tables of idle time and waits. */
#include "analyzer/explain/explain.h"
#include "analyzer/text/text.h"

enum { BAR_COLUMNS = 24, USUAL_ROWS = 5 };
enum { FIGURE_COLUMNS = 22 }; /* of the account: a time, a share, and the gaps between columns */

/* The bars give way to the words. */
static unsigned bar_columns(const GArray *lines) {
    unsigned labels = 0, notes = 0;
    for (guint i = 0; i < lines->len; i++) {
        const struct account_line *line = &g_array_index(lines, struct account_line, i);
        labels = MAX(labels, text_width(line->label));
        notes = MAX(notes, text_width(line->note));
    }
    return MIN(BAR_COLUMNS, TEXT_COLUMNS - MIN(labels + notes + FIGURE_COLUMNS, TEXT_COLUMNS));
}

static void print_phases(FILE *out, const struct explanation *explanation) {
    const char *times = phase_times_text(explanation);
    text_heading(out, "STEADY STATE: %s", phases_text(explanation));
    if (times) text_line(out, "  %s", times);
}

static void print_account(const struct report *report, const void *result) {
    const struct explanation *explanation = result;
    uint64_t processes = explanation->run.processes;
    uint64_t wall_ns = parts_sum_ns(explanation->run.part_ns) / MAX(processes, 1);
    if (!wall_ns) return;
    g_autoptr(GString) heading = g_string_new("WHERE THE TIME WENT");
    if (processes > 1) g_string_append_printf(heading, ", mean of %s processes", COUNT(processes));
    if (options_filtered(report->options)) g_string_append(heading, " (times are not filtered)");
    text_heading(report->out, "%s", heading->str);

    g_autoptr(GArray) lines = account_lines(report->profile, explanation);
    for (guint i = lines->len; i-- && !report->options->all;) {
        const struct account_line *line = &g_array_index(lines, struct account_line, i);
        if (line->time_ns < wall_ns / 200 && line->part > PART_TRANSFERS)
            g_array_remove_index(lines, i);
    }
    struct table *table = table_new("<|||<|<");
    for (guint i = 0; i < lines->len; i++) {
        const struct account_line *line = &g_array_index(lines, struct account_line, i);
        double share = MIN((double)line->time_ns / (double)wall_ns, 1);
        g_autofree char *bar = g_strnfill((gsize)(share * bar_columns(lines) + 0.5), '#');
        table_cell(table, line->label);
        table_cell(table, DURATION(line->time_ns));
        table_cell(table, SHARE(line->time_ns, wall_ns));
        table_cell(table, bar);
        table_cell(table, line->note);
    }
    table_print(table, report->out, 0);
    g_autoptr(GPtrArray) caveats = account_caveats(explanation);
    for (guint i = 0; i < caveats->len; i++)
        text_line(report->out, "  %s", (const char *)caveats->pdata[i]);
    print_phases(report->out, explanation);
}

/* ---- Idle time and waits ---- */

const enum cause idle_columns[CAUSE_COUNT] = {CAUSE_OWN,  CAUSE_BUILD, CAUSE_MPI,
                                              CAUSE_CALL, CAUSE_WAIT,  CAUSE_LAUNCH};

static void cell_unless_zero(struct table *table, uint64_t time_ns) {
    table_cell(table, time_ns ? DURATION(time_ns) : "");
}

static void print_devices(const struct report *report, const struct explanation *explanation) {
    struct table *table = table_new("<device|first to last work|busy|share|idle|stalled|unknown");
    guint shown = MIN(explanation->devices->len, options_row_limit(report->options, 16));
    for (guint i = 0; i < shown; i++) {
        const struct device_blame *blame = explanation->devices->pdata[i];
        uint64_t span_ns = device_span_ns(&blame->figures);
        table_cell(table, device_label(report->profile, blame->device));
        table_cell(table, DURATION(span_ns));
        table_cell(table, DURATION(blame->figures.busy_ns));
        table_cell(table, SHARE(blame->figures.busy_ns, span_ns));
        table_cell(table, DURATION(blame->figures.idle_ns));
        cell_unless_zero(table, blame->figures.stall_ns);
        cell_unless_zero(table, blame->figures.unknown_ns);
    }
    table_print(table, report->out, explanation->devices->len - shown);
}

static void print_idle(const struct report *report, const void *result) {
    const struct explanation *explanation = result;
    if (!explanation->devices->len) return;
    text_heading(report->out, "DEVICE BUSY AND IDLE");
    print_devices(report, explanation);

    g_autoptr(GPtrArray) lines = idle_by_stack(explanation, stack_user_line);
    if (!lines->len) return;
    text_heading(report->out,
                 "IDLE TIME, by the line that ended it and what its thread did meanwhile");
    struct table *table = table_new("<line|idle|own code|build|MPI|OpenCL|waiting|launching");
    guint shown = MIN(lines->len, options_row_limit(report->options, USUAL_ROWS));
    for (guint i = 0; i < shown; i++) {
        const struct site_blame *blame = lines->pdata[i];
        table_cell(table, place_text(blame->site->stack));
        table_cell(table, DURATION(figures_idle_ns(&blame->figures)));
        for (size_t column = 0; column < CAUSE_COUNT; column++)
            cell_unless_zero(table, blame->figures.idle_ns[idle_columns[column]]);
    }
    table_print(table, report->out, lines->len - shown);
}

static void print_waits(const struct report *report, const void *result) {
    g_autoptr(GPtrArray) lines = waits_by_stack(result, stack_user_line);
    if (!lines->len) return;
    text_heading(report->out, "HOST WAITS, by the command waited for");
    struct table *table = table_new("<line|<call|<waited for|total");
    guint shown = MIN(lines->len, options_row_limit(report->options, USUAL_ROWS));
    for (guint i = 0; i < shown; i++) {
        const struct wait_blame *blame = lines->pdata[i];
        table_cell(table, place_text(blame->wait->stack));
        table_cell(table, blame->wait->function);
        table_cell(table,
                   blame->command ? site_label(report->profile, blame->command) : NO_COMMAND);
        table_cell(table, DURATION(blame->total_ns));
    }
    table_print(table, report->out, lines->len - shown);
}

const struct section explain_sections[] = {
    {SECTION_ACCOUNT, print_account},
    {SECTION_IDLE, print_idle},
    {SECTION_IDLE + 1, print_waits},
    {0},
};
