/* Folded stacks, as flamegraph.pl and speedscope read them: "main;step;advect 8900000". */
#include "analyzer/explain/explain.h"
#include "analyzer/text/text.h"

#include <inttypes.h>
#include <string.h>

/* The format has no escapes. A semicolon would split the frame, flamegraph.pl takes a last word
 * that is a number for a second count, and a line that starts with # is a comment to some tools. */
static void append_frame(GString *line, const char *name) {
    g_autofree char *safe = g_strstrip(g_strdelimit(text_safe(name), ";", ':'));
    char *space = strrchr(safe, ' ');
    if (space && space[1 + strspn(space + 1, "0123456789.")] == '\0') *space = '_';
    if (line->len > 0)
        g_string_append_c(line, ';');
    else if (safe[0] == '#')
        g_string_append_c(line, '_');
    g_string_append(line, *safe ? safe : "(unnamed)");
}

/* `leaves` ends with NULL. Stacks that differ only in their lines are added up. */
static void add_time(GTree *lines, const struct stack *stack, const char *const *leaves,
                     uint64_t time_ns) {
    if (time_ns == 0) return;
    GString *line = g_string_new("");
    uint32_t first = stack_runtime_depth(stack);
    if (stack->cut) append_frame(line, "(cut)");
    if (first >= stack->depth) append_frame(line, frame_name(NULL));
    for (uint32_t i = first; i < stack->depth; i++)
        append_frame(line, frame_name(stack->frames[i]));
    for (; *leaves; leaves++) append_frame(line, *leaves);

    const uint64_t *before_ns = g_tree_lookup(lines, line->str);
    if (before_ns) time_ns += *before_ns;
    g_tree_insert(lines, g_string_free(line, FALSE), g_memdup2(&time_ns, sizeof time_ns));
}

static void add_device_times(GTree *lines, const struct profile *profile) {
    g_autoptr(GPtrArray) rows = rows_group(profile->rows, ROWS_WORK, BY_STACK | BY_NAME);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = rows->pdata[i];
        const char *label = site_label(profile, row->site);
        add_time(lines, row->site->stack, (const char *[]){label, NULL}, row->figures.time.sum_ns);
        add_time(lines, row->site->stack, (const char *[]){label, "(estimated)", NULL},
                 row->figures.estimated_ns);
    }
}

static void add_idle_times(GTree *lines, const struct explanation *explanation) {
    g_autoptr(GPtrArray) rows = idle_by_stack(explanation, NULL);
    for (guint i = 0; i < rows->len; i++) {
        const struct site_blame *row = rows->pdata[i];
        add_time(lines, row->site->stack, (const char *[]){NULL}, figures_idle_ns(&row->figures));
    }
}

static void add_wait_times(GTree *lines, const struct profile *profile) {
    g_autoptr(GPtrArray) rows = waits_by_stack(explanation_of(profile), NULL);
    for (guint i = 0; i < rows->len; i++) {
        const struct wait_blame *row = rows->pdata[i];
        const char *label = row->command ? site_label(profile, row->command) : NO_COMMAND;
        add_time(lines, row->wait->stack, (const char *[]){label, NULL}, row->total_ns);
    }
}

static int by_text(const void *left, const void *right, void *data G_GNUC_UNUSED) {
    return strcmp(left, right);
}

static gboolean print_line(void *line, void *time_ns, void *out) {
    fprintf(out, "%s %" PRIu64 "\n", (const char *)line, *(const uint64_t *)time_ns);
    return FALSE;
}

static bool write_folded(const struct report *report, GError **error) {
    const struct profile *profile = report->profile;
    enum time_kind time = report->options->time;
    if (time != TIME_DEVICE && profile->from_json)
        return fail(error, "--time idle and wait need traces: a JSON profile holds only totals");

    g_autoptr(GTree) lines = g_tree_new_full(by_text, NULL, g_free, g_free);
    if (time == TIME_DEVICE) add_device_times(lines, profile);
    if (time == TIME_IDLE && explanation_of(profile))
        add_idle_times(lines, explanation_of(profile));
    if (time == TIME_WAIT && explanation_of(profile)) add_wait_times(lines, profile);
    if (g_tree_nnodes(lines) == 0)
        fprintf(stderr, "clprof-report: warning: no stacks to write: the run has no %s\n",
                time == TIME_DEVICE ? "device time"
                : time == TIME_IDLE ? "idle time between timed commands"
                                    : "wait for a device");
    g_tree_foreach(lines, print_line, report->out);
    return true;
}

const struct output output_folded = {
    .name = "folded",
    .summary = "stacks for flamegraph.pl and speedscope; see --time",
    .write = write_folded,
};
