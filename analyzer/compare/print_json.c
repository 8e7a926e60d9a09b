#include "analyzer/base/each.h"
#include "analyzer/compare/values.h"
#include "analyzer/compare/wording.h"
#include "analyzer/json/values.h"

#include <math.h>

/* JSON has no infinity, and in jq null is less than any threshold. */
#define UNDETECTABLE 1e9

static json_t *row_json(const struct comparison_row *row) {
    const struct evidence *evidence = &row->evidence;
    json_t *object = json_pack("{ss ss ss ss}", "name", row->name, "label", row->label, "metric",
                               metric_names[row->metric], "verdict", verdict_names[row->verdict]);
    const struct {
        const char *key;
        double value;
    } numbers[] = {
        {"base", evidence->median[BASE]},
        {"new", evidence->median[NEW]},
        {"change", evidence->change.estimate},
        {"low", evidence->change.low},
        {"high", evidence->change.high},
        {"p", evidence->p.larger},
        {"p_t", evidence->p_t.larger},
        {"threshold", row->threshold},
        {"detectable", isinf(evidence->detectable) ? UNDETECTABLE : evidence->detectable},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        json_object_set_new(object, numbers[i].key, value_json(numbers[i].value));
    set_text(object, "caller", row->caller);
    set_text(object, "size", row->size);
    json_object_set_new(object, "part", json_boolean(row->is_part));
    json_object_set_new(object, "estimated",
                        json_boolean(evidence->estimated[BASE] || evidence->estimated[NEW]));
    set_text(object, "reason", row->doubt ?: row_is_open(row) ? row->why_undecided : NULL);
    set_text(object, "evidence", wording_source(row));
    set_text(object, "edits", row->edits);
    return object;
}

static void add_sentences(json_t *list, const GPtrArray *sentences) {
    FOR_EACH (const char, sentence, sentences)
        json_array_append_new(list, json_string(intern_text(sentence)));
}

static void add_slower(json_t *list, const GPtrArray *rows) {
    FOR_EACH (const struct comparison_row, row, rows) {
        json_t *object = row_json(row);
        set_text(object, "verdict", "slower");
        json_array_append_new(list, object);
    }
}

void comparison_print_json(const struct comparison *comparison, bool all G_GNUC_UNUSED, FILE *out) {
    g_autofree char *how = wording_method(comparison);
    g_autoptr(GPtrArray) remarks = wording_remarks(comparison);
    json_t *document =
        json_pack("{si sb sb sb si si si ss}", "schema", JSON_SCHEMA, "regressed",
                  comparison->verdicts[VERDICT_REGRESSED] > 0, "inconclusive",
                  comparison_is_inconclusive(comparison), "tested", comparison->tested, "base_runs",
                  (int)comparison->runs[BASE], "new_runs", (int)comparison->runs[NEW],
                  "runs_needed", (int)verdict_good_runs((double)comparison->tests), "method", how);
    add_sentences(add_list(document, "remarks"), remarks);
    add_sentences(add_list(document, "warnings"), comparison->warnings);
    json_t *rows = add_list(document, "rows");
    FOR_EACH (const struct comparison_row, row, comparison->rows)
        json_array_append_new(rows, row_json(row));
    add_slower(add_list(document, "noted"), comparison->noted);
    if (comparison->host) add_slower(add_list(document, "host"), comparison->host);
    values_print(document, out);
}
