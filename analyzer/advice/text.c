/* Findings in words, and their section of the text report. */
#include "analyzer/text/text.h"
#include "analyzer/advice/advice.h"

enum { USUAL_ROWS = 5 };

const char *finding_saving_text(const struct finding *finding) {
    if (finding->not_about_time) return intern_text("");
    if (!finding->per_iteration_ns)
        return intern_printf("saves up to %s, once", DURATION(finding->saving_ns));
    return intern_printf("saves up to %s, %s per iteration", DURATION(finding->saving_ns),
                         DURATION(finding->per_iteration_ns));
}

static void print_finding(FILE *out, guint number, const struct finding *finding) {
    const char *saving = finding_saving_text(finding);
    text_line(out, "  %u. %s", number, finding->text);
    text_line(out, "     %s%sat %s", saving, *saving ? "; " : "", place_text(finding->stack));
    text_line(out, "     %s [%s]", finding->evidence, finding->rule);
}

const char *kernel_bound_text(const struct report *report) {
    const struct explanation *explanation = explanation_of(report->profile);
    bool iterates = explanation->phases.iterations;
    const uint64_t *part_ns = iterates ? explanation->phases.part_ns : explanation->run.part_ns;
    g_autoptr(GPtrArray) kernels = rows_group(report->profile->rows, ROWS_KERNELS, BY_OP | BY_NAME);
    if (!kernels->len || options_filtered(report->options) ||
        part_ns[PART_KERNELS] <= parts_sum_ns(part_ns) / 4 * 3)
        return NULL;
    const struct row *top = kernels->pdata[0];
    return intern_printf("Kernels take %s of %s: to go faster, start with %s.",
                         SHARE(part_ns[PART_KERNELS], parts_sum_ns(part_ns)),
                         iterates ? "each iteration" : "the run",
                         site_label(report->profile, top->site));
}

void advice_print(const struct report *report, const void *result) {
    const GArray *findings = result;
    if (!findings->len && !rows_sum(report->profile->rows, ROWS_WORK).count) return;
    guint shown = MIN(findings->len, options_row_limit(report->options, USUAL_ROWS));
    text_heading(report->out, "WHAT TO DO");
    for (guint i = 0; i < shown; i++)
        print_finding(report->out, i + 1, &g_array_index(findings, struct finding, i));
    table_print(table_new("<"), report->out, findings->len - shown);
    const char *bound = kernel_bound_text(report);
    if (bound)
        text_line(report->out, "  %s", bound);
    else if (!findings->len)
        text_line(report->out, "  No rule found anything to change.");
}
