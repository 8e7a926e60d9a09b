/* The key `advice` of the JSON document, written and read back. */
#include "analyzer/json/json.h"

#include "analyzer/advice/advice.h"

void advice_json(const void *result, G_GNUC_UNUSED const struct profile *profile,
                 json_t *document) {
    const GArray *findings = result;
    json_t *rows = add_list(document, "advice");
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = &g_array_index(findings, struct finding, i);
        json_t *row = add_row(rows);
        json_object_set_new(row, "frames", frames_json(finding->stack));
        set_text(row, "rule", finding->rule);
        set_number(row, "saving_ns", finding->saving_ns);
        set_number(row, "per_iteration_ns", finding->per_iteration_ns);
        set_text(row, "text", finding->text);
        set_text(row, "evidence", finding->evidence);
    }
}

/* A JSON profile lacks what the rules need, so its findings are taken as they are. */
void *advice_from_document(const json_t *document, const struct profile *profile) {
    if (!explanation_of(profile)) return NULL;
    GArray *findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
    const char *none = intern_text("");
    size_t i;
    json_t *row;
    json_array_foreach(json_object_get(document, "advice"), i, row) {
        struct finding finding = {.rule = get_text(row, "rule") ?: none,
                                  .stack = stack_from_json(json_object_get(row, "frames")),
                                  .text = get_text(row, "text") ?: none,
                                  .evidence = get_text(row, "evidence") ?: none,
                                  .saving_ns = get_number(row, "saving_ns"),
                                  .per_iteration_ns = get_number(row, "per_iteration_ns")};
        finding.not_about_time = !finding.saving_ns;
        g_array_append_val(findings, finding);
    }
    return findings;
}
