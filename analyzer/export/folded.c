/* Folded stacks, as flamegraph.pl and speedscope read them: "main;step;advect 8900000". */
#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/base/text.h"
#include "analyzer/report/output.h"
#include "analyzer/report/stacks.h"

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

/* Names may come to read alike, so equal lines are added up. */
static void add_line(GTree *lines, const GString *line, uint64_t time_ns) {
    if (time_ns == 0) return;
    const uint64_t *before_ns = g_tree_lookup(lines, line->str);
    if (before_ns) time_ns += *before_ns;
    g_tree_insert(lines, g_strdup(line->str), g_memdup2(&time_ns, sizeof time_ns));
}

static void add_children(GTree *lines, GString *line, const struct node *parent) {
    size_t length = line->len;
    FOR_EACH (const struct node, node, parent->children) {
        if (*node->name || !node->site) append_frame(line, node->name);
        add_children(lines, line, node);
        if (node->site) {
            add_line(lines, line, node->figures.time.sum_ns - node->figures.inferred_ns);
            append_frame(line, "(estimated)");
            add_line(lines, line, figures_estimated_part_ns(&node->figures));
        }
        g_string_truncate(line, length);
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
    static const char *const kinds[] = {[TIME_DEVICE] = "device time",
                                        [TIME_IDLE] = "idle time between timed commands",
                                        [TIME_WAIT] = "wait for a device",
                                        [TIME_MPI] = "MPI calls",
                                        [TIME_HOST] = "host samples"};
    enum time_kind time = report->options->time;
    if (time == TIME_HOST && report->profile->from_json && !report->profile->document)
        return fail(error, "--time host needs traces, or one JSON profile and no filter");
    if ((time == TIME_IDLE || time == TIME_WAIT) && report->profile->from_json)
        return fail(error, "--time idle and wait need traces: a JSON profile holds only totals");

    g_autoptr(GTree) lines = g_tree_new_full(by_text, NULL, g_free, g_free);
    g_autoptr(GString) line = g_string_new("");
    struct node *root = time_tree(report->profile, time);
    add_children(lines, line, root);
    tree_free(root);
    if (g_tree_nnodes(lines) == 0)
        warning_print(intern_printf("no stacks to write: the run has no %s", kinds[time]));
    g_tree_foreach(lines, print_line, report->out);
    return true;
}

const struct output output_folded = {
    .name = "folded",
    .summary = "Stacks for flamegraph.pl and speedscope; see --time",
    .write = write_folded,
};
