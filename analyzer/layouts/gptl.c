/* --format gptl and gptl-stats. */
#include "printers/gptl.h"
#include "analyzer/layouts/timers.h"

static bool write_tree(struct process_table *process, void *data, GError **error) {
    (void)error;
    const struct report *report = data;
    gptl_write_process_banner(report->out, (int)process->rank, (int)process->rank);
    fputc('\n', report->out);
    timers_explain(report->out, report->profile, "");
    timers_check(gptl_write_tree(report->out, &process->table) == 0);
    return true;
}

static bool write_trees(const struct report *report, GError **error) {
    return timers_each(report, NULL, write_tree, (void *)report, error);
}

static bool add_process(struct process_table *process, void *stats, GError **error) {
    (void)error;
    timers_check(gptl_stats_add(stats, process->rank, &process->table) == 0);
    return true;
}

static bool write_stats(const struct report *report, GError **error) {
    struct gptl_stats stats = {0};
    bool read = timers_each(report, NULL, add_process, &stats, error);
    if (read) {
        gptl_write_stats_banner(report->out, (int)report->profile->processes->len);
        timers_explain(report->out, report->profile, "");
        gptl_write_stats(report->out, &stats);
    }
    gptl_stats_clear(&stats);
    return read;
}

const struct output output_gptl = {"gptl", "GPTL's call tree of each process", .needs_traces = true,
                                   .write = write_trees};

const struct output output_gptl_stats = {"gptl-stats", "GPTL's statistics over ranks and threads",
                                         .needs_traces = true, .write = write_stats};
