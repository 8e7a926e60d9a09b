/* GPTL's calls that write files. They write no banners: those are perf_mod's. */
#include "timers/gptl/gptl.h"
#include "timers/gptl/options.h"
#include "timers/gptl/status.h"
#include "timers/gptl/timing.h"
#include "timers/output/group.h"
#include "timers/output/tables.h"

#include <string.h>

static FILE *open_in_mode(const char *path) {
    return output_open(path, GPTLprint_mode_query() == GPTLprint_append ? "ae" : "we");
}

int GPTLpr_file(const char *path) {
    if (status_require_initialized(__func__)) return -1;
    struct timer_table table = {0};
    int error = output_snapshot(&table, OUTPUT_FINISHED);
    table.style = (struct tree_style){.no_preamble = !options[GPTLdopr_preamble],
                                      .no_overhead = !options[GPTLoverhead],
                                      .no_threads_compared = !options[GPTLdopr_threadsort],
                                      .no_parents = !options[GPTLdopr_multparent],
                                      .percent = options[GPTLpercent]};
    FILE *file = strcmp(path, "stderr") == 0 ? stderr : open_in_mode(path);
    if (file && !error) error = output_tree(file, &table, clprof_gptl_overhead_v1());
    timer_table_clear(&table);
    return status_result(file == stderr ? error : output_close(file, path, error));
}

int GPTLpr(int id) {
    char path[32];
    snprintf(path, sizeof path, "timing.%d", id);
    return GPTLpr_file(id < 0 ? "stderr" : path);
}

int(GPTLpr_summary_file)(uintptr_t comm, const char *path) {
    if (status_require_initialized(__func__)) return -1;
    struct timer_table table = {0};
    int error = output_snapshot(&table, OUTPUT_FINISHED);
    struct group group = group_of(comm);
    FILE *file = group.rank == 0 ? open_in_mode(path) : NULL;
    error = output_stats(file, &group, &table) ?: error;
    timer_table_clear(&table);
    if (group.rank == 0) error = output_close(file, path, error);
    return status_result(error);
}

int(GPTLpr_summary)(uintptr_t comm) {
    return GPTLpr_summary_file(comm, "timing.summary");
}
