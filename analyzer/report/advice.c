/* The advice, in words. */
#include "analyzer/advice/advice.h"
#include "analyzer/advice/rule.h"
#include "analyzer/explain/explain.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"
#include "analyzer/report/path.h"
#include "analyzer/report/rows.h"

enum { USUAL_ROWS = 5, KEPT_ROWS = 2 };

static const char *saving_text(const struct finding *finding) {
    if (finding->not_about_time) return "";
    if (!finding->per_iteration_ns)
        return intern_printf("saves up to %s, once; ", DURATION(finding->saving_ns));
    return intern_printf("saves up to %s, %s per iteration; ", DURATION(finding->saving_ns),
                         DURATION(finding->per_iteration_ns));
}

/* Work that has no kernel object has a name in parentheses, and cannot be captured. */
static void note_capture(struct table *table, const char *name) {
    if (*name == '(') return;
    g_autofree char *quoted = g_shell_quote(name);
    bool is_word = g_regex_match_simple("\\A\\w+\\z", name, G_REGEX_RAW, 0);
    table_note(table, "To tune the top kernel alone, run again under: clprof --capture %s",
               is_word ? name : quoted);
}

/* When the kernels are the limit that is no fault to mend, but it is what the reader should know.
 */
static void note_top_kernel(struct table *table, const struct report *report) {
    const struct explanation *explanation = explanation_of(report->profile);
    bool iterates = explanation->phases.iterations;
    const uint64_t *part_ns = iterates ? explanation->phases.part_ns : explanation->run.part_ns;
    uint64_t quarter_ns = parts_sum_ns(part_ns) / 4;
    g_autoptr(GPtrArray) kernels =
        rows_group(report->profile->rows, ROWS_KERNELS, BY_OP | BY_NAME | BY_DEVICE);
    if (!kernels->len || options_filtered(report->options) || part_ns[PART_KERNELS] <= quarter_ns)
        return;
    if (path_matters(report->profile) && !kernels_rank_by_path(report->profile, kernels)) return;
    const struct row *top = kernels->pdata[0];
    if (part_ns[PART_KERNELS] > 3 * quarter_ns)
        table_note(table, "Kernels take %s of %s: to go faster, start with %s.",
                   SHARE(part_ns[PART_KERNELS], parts_sum_ns(part_ns)),
                   iterates ? "each iteration" : "the run", site_title(report->profile, top->site));
    note_capture(table, top->site->kernel->name);
}

struct table *advice_table(const struct report *report) {
    const struct advice *advice = advice_of(report->profile);
    if (!advice) return NULL;
    const GArray *findings = advice->findings;
    struct table *table =
        table_new("What to do", "", "change:name|gain and line:name|evidence:name");
    table->layout = LAYOUT_LIST;
    guint shown = table_limit(table, findings->len, report->options, USUAL_ROWS);
    table->keeps_rows = shown <= KEPT_ROWS;
    for (guint i = 0; i < shown; i++) {
        const struct finding *finding = &g_array_index(findings, struct finding, i);
        struct place place = finding_place(report->profile, finding);
        place.text = intern_printf("%sat %s", saving_text(finding), place.text);
        place.brief = intern_printf("%sat %s", saving_text(finding), place.brief);
        ROW(table, TEXT(finding->text), place_cell(place),
            TEXT(intern_printf("%s [%s]", finding->evidence, finding->rule)));
    }
    if (advice->saving_ns && findings->len > 1 &&
        g_array_index(findings, struct finding, 1).saving_ns)
        table_note(table, "All of these together save up to %s.", DURATION(advice->saving_ns));
    note_top_kernel(table, report);
    if (!findings->len && !table->notes->len) g_clear_pointer(&table, table_free);
    return table;
}
