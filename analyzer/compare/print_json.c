#include "analyzer/compare/values.h"
#include "analyzer/compare/wording.h"
#include "analyzer/json/values.h"

static json_t *row_json(const struct comparison_row *row) {
    const struct evidence *evidence = &row->evidence;
    json_t *object = json_pack("{ss ss ss ss}", "name", row->name, "label", row->label, "metric",
                               metric_names[row->metric], "verdict", verdict_names[row->verdict]);
    const struct {
        const char *key;
        double value;
    } numbers[] = {
        {"base", evidence->median[BASE]},      {"new", evidence->median[NEW]},
        {"change", evidence->change.estimate}, {"low", evidence->change.low},
        {"high", evidence->change.high},       {"p", evidence->p.larger},
        {"p_t", evidence->p_t.larger},         {"threshold", row->threshold},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        json_object_set_new(object, numbers[i].key, value_json(numbers[i].value));
    set_text(object, "caller", row->caller);
    set_text(object, "size", row->size);
    json_object_set_new(object, "part", json_boolean(row->is_part));
    json_object_set_new(object, "estimated",
                        json_boolean(evidence->estimated[BASE] || evidence->estimated[NEW]));
    set_text(object, "reason", row->doubt);
    return object;
}

void comparison_print_json(const struct comparison *comparison, bool all G_GNUC_UNUSED, FILE *out) {
    json_t *rows = json_array();
    json_t *warnings = json_array();
    for (guint i = 0; i < comparison->rows->len; i++)
        json_array_append_new(rows, row_json(comparison->rows->pdata[i]));
    for (guint i = 0; i < comparison->warnings->len; i++) {
        g_autofree char *valid = g_utf8_make_valid(comparison->warnings->pdata[i], -1);
        json_array_append_new(warnings, json_string(valid));
    }
    g_autofree char *how = wording_method(comparison);
    json_t *document =
        json_pack("{si sb sb si si si ss so so}", "schema", JSON_SCHEMA, "regressed",
                  comparison->verdicts[VERDICT_REGRESSED] > 0, "tested", comparison->tested,
                  "base_runs", (int)comparison->runs[BASE], "new_runs", (int)comparison->runs[NEW],
                  "runs_needed", (int)verdict_good_runs((double)comparison->tests), "method", how,
                  "warnings", warnings, "rows", rows);
    json_t *host = comparison->host ? add_list(document, "host") : NULL;
    for (guint i = 0; host && i < comparison->host->len; i++) {
        json_t *row = row_json(comparison->host->pdata[i]);
        set_text(row, "verdict", "slower");
        json_array_append_new(host, row);
    }
    values_print(document, out);
}
