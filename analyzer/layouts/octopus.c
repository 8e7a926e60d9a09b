/* --format octopus: one time table for the run or, into a folder, each rank's three files. */
#include "printers/octopus.h"
#include "analyzer/base/error.h"
#include "analyzer/base/target.h"
#include "analyzer/layouts/timers.h"

#include <errno.h>

enum layout { LAYOUT_TIME, LAYOUT_TREE, LAYOUT_YAML, LAYOUTS };

static const char *const extensions[LAYOUTS] = {"", ".tree", ".yaml"};
static const char *const comment_marks[LAYOUTS] = {"// ", "// ", "# "};

/* A NULL path is standard output. */
static bool write_layout(const struct report *report, const char *path, enum layout layout,
                         struct timer_table *table, GError **error) {
    struct target target;
    target_open(&target, path);
    FILE *out = target.out;
    if (layout == LAYOUT_TIME) timers_check(octopus_write_time(out, table) == 0);
    if (layout == LAYOUT_TREE) timers_check(octopus_write_tree(out, table) == 0);
    if (layout == LAYOUT_YAML) timers_check(octopus_write_yaml(out, table) == 0);
    /* The time table has no place for comments, so it gets them only when they must be read. */
    if (layout != LAYOUT_TIME || timers_estimated(report->profile))
        timers_explain(out, report->profile, comment_marks[layout]);
    return target_close(&target, true, error);
}

static bool write_files(struct process_table *process, void *data, GError **error) {
    const struct report *report = data;
    for (enum layout layout = 0; layout < LAYOUTS; layout++) {
        g_autofree char *path = g_strdup_printf("%s/time.%06u%s", report->options->output_path,
                                                process->rank, extensions[layout]);
        if (!write_layout(report, path, layout, &process->table, error)) return false;
    }
    return true;
}

static bool add_process(struct process_table *process, void *sum, GError **error) {
    (void)error;
    timers_check(timer_table_merge_threads(&process->table, sum) == 0);
    return true;
}

static bool write_octopus(const struct report *report, GError **error) {
    const char *path = report->options->output_path;
    if (path && g_str_has_suffix(path, "/") && g_mkdir_with_parents(path, 0777) < 0)
        return fail(error, "%s: %s", path, g_strerror(errno));
    if (path && g_file_test(path, G_FILE_TEST_IS_DIR))
        return timers_each(report, OCTOPUS_ROOT, write_files, (void *)report, error);
    struct timer_table sum = {0};
    bool written = timers_each(report, OCTOPUS_ROOT, add_process, &sum, error) &&
                   write_layout(report, path, LAYOUT_TIME, &sum, error);
    timer_table_clear(&sum);
    return written;
}

const struct output output_octopus = {
    "octopus", "Octopus's time table; with -o DIR/, all its files", .needs_traces = true,
    .opens_file = true, .write = write_octopus};
