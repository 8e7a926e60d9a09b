/* The table of the host's own code, and what other tables say of it. */
#include "analyzer/report/host.h"

#include "analyzer/base/each.h"
#include "analyzer/base/text.h"
#include "analyzer/host/host.h"
#include "analyzer/model/lines.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/places.h"
#include "analyzer/report/line_rows.h"

enum { TOP_LINES = 10, WHOLE_WIDTH = 58 };

struct cell sampled_cell(uint64_t time_ns) {
    return time_ns ? ESTIMATE_IF(true, time_ns) : EMPTY;
}

void host_note_preemption(struct table *table, const struct profile *profile) {
    struct host_figures sum = {0};
    FOR_EACH (const struct host_row, row, host_rows(profile, HOST_PROGRAM))
        host_figures_add(&sum, &row->figures);
    if (sum.preempted_ns > sum.running_ns / 4)
        table_note(table,
                   "The cores were busy: host code waited for one in ~%s of its running time.",
                   SHARE(sum.preempted_ns, sum.running_ns));
}

void host_note_gaps(struct table *table, const struct profile *profile, uint64_t least_ns) {
    const struct host_time *host = host_time_of(profile);
    if (!host) return;
    const struct host_sampling *sampling = &host->sampling;
    if (sampling->refusal && sampling->refused < profile->processes->len)
        table_note(table, "No host samples in %s of %s processes: %s.", COUNT(sampling->refused),
                   COUNT(profile->processes->len), sampling->refusal);
    else if (sampling->refusal)
        table_note(table, "No host samples: %s.", sampling->refusal);
    uint64_t unsampled_ns = sampling->unsampled_ns / MAX(sampling->processes, 1);
    g_autoptr(GString) text = g_string_new("");
    if (unsampled_ns > least_ns)
        g_string_printf(text, "The first %s have no host samples. ", DURATION(unsampled_ns));
    if (sampling->lost)
        g_string_append_printf(text, "%s host sample%s lost.", COUNT(sampling->lost),
                               sampling->lost == 1 ? " was" : "s were");
    if (text->len) table_note(table, "%s", g_strchomp(text->str));
}

/* Host time as a row of a profile, so that it can be grouped like one. */
struct line_row {
    struct row row;
    struct site site;
    struct host_figures figures;
};

static void add_line(struct table *table, const struct report *report, unsigned depth,
                     struct cell place, const struct row *group, const void *all) {
    struct host_figures sum = {0};
    FOR_EACH (const struct line_row, line, group->members) host_figures_add(&sum, &line->figures);
    /* A function's name is worth more here than the optional columns. */
    const char *text =
        depth ? place.text : place_of_line(report->profile, group_stack(group), NULL).text;
    if (text && text_width(text) <= WHOLE_WIDTH) place.brief = text;
    struct cell share = QUOTIENT(host_total_ns(&sum), host_total_ns(all));
    share.state = CELL_ESTIMATE;
    table_add(table, depth,
              CELLS(place, share, sampled_cell(sum.running_ns), sampled_cell(sum.blocked_ns),
                    sampled_cell(sum.device_idle_ns), sampled_cell(sum.preempted_ns),
                    sampled_cell(sum.system_ns)));
}

/* Returns the sum of the lines. */
static struct host_figures add_lines(struct table *table, const struct report *report) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) sites = g_ptr_array_new();
    struct host_figures all = {0};
    FOR_EACH (const struct host_row, row, host_rows(report->profile, HOST_PROGRAM)) {
        struct line_row line = {.site.stack = row->stack, .figures = row->figures};
        if (!report->options->all)
            line.figures.blocked_ns -= MIN(line.figures.blocked_ns, line.figures.standby_ns);
        host_figures_add(&all, &line.figures);
        uint64_t time_ns = host_total_ns(&line.figures);
        if (!time_ns) continue;
        line.row.figures = (struct figures){.count = 1, .time = {1, time_ns, time_ns, time_ns}};
        struct line_row *copy = g_memdup2(&line, sizeof line);
        copy->row.site = &copy->site;
        g_ptr_array_add(rows, copy);
        g_ptr_array_add(sites, &copy->site);
    }
    /* The samples' own call tree names their rows, and not that of the commands. */
    struct profile sampled = *report->profile;
    sampled.lines = lines_new(sites);
    FOR_EACH (struct line_row, line, rows) {
        line->site.stack = stack_to_callee(lines_raise(sampled.lines, line->site.stack));
        row_place(&sampled, &line->row);
    }
    line_rows_add(table, &(struct report){&sampled, report->options, NULL}, rows, ROWS_ALL,
                  &(struct line_rows){.usual = TOP_LINES, .add = add_line, .data = &all});
    lines_free(sampled.lines);
    return all;
}

static uint64_t stackless_system_ns(const struct host_time *host) {
    uint64_t time_ns = 0;
    FOR_EACH (const struct host_row, row, host->rows[HOST_PROGRAM])
        if (!row->stack->depth) time_ns += row->figures.system_ns;
    return time_ns;
}

struct table *host_table(const struct report *report) {
    const struct host_time *host = host_time_of(report->profile);
    if (!host || !host->sampling.processes) return NULL;
    struct table *table = table_new("Host code", ": the program's threads, outside traced calls",
                                    "line:line|share:share|running:time|blocked:time|"
                                    "device idle:time|preempted:time?|in system:time?");
    struct host_figures all = add_lines(table, report), drivers = {0};
    FOR_EACH (const struct host_row, row, host->rows[HOST_DRIVER])
        host_figures_add(&drivers, &row->figures);
    table_note(table, "~ marks an estimate, from a sample of each thread every %s%s.",
               DURATION(host_period_ns(host)),
               host->sampling.mode == intern_text("timer") ? ", by CPU timers" : "");
    if (stackless_system_ns(host) > host_total_ns(&all) / 10)
        table_note(table, "Without privilege, time in the system can lack its stack; "
                          "CLPROF_HOST_MODE=timer has it.");
    if (all.standby_ns && !report->options->all)
        table_note(table, "Threads with no traced calls were blocked for ~%s; --all counts that.",
                   DURATION(all.standby_ns));
    if (drivers.running_ns > drivers.preempted_ns)
        table_note(table, "Not counted: threads of a driver or of MPI used ~%s of CPU time.",
                   DURATION(drivers.running_ns - drivers.preempted_ns));
    host_note_gaps(table, report->profile, 0);
    return table;
}
