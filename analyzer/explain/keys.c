/* The explanation's keys in the JSON document. */
#include "analyzer/advice/advice.h"
#include "analyzer/json/json.h"

static json_t *row_at(json_t *rows, const struct stack *stack) {
    json_t *row = json_pack("{so}", "frames", frames_json(stack));
    json_array_append_new(rows, row);
    return row;
}

static json_t *idle_json(const struct explanation *explanation) {
    g_autoptr(GPtrArray) stacks = idle_by_stack(explanation, NULL);
    json_t *rows = json_array();
    for (guint i = 0; i < stacks->len; i++) {
        const struct site_blame *blame = stacks->pdata[i];
        json_t *row = row_at(rows, blame->site->stack);
        set_number(row, "total_ns", figures_idle_ns(&blame->figures));
        set_number(row, "count", blame->figures.gaps);
#define X(name, key) set_number(row, key, blame->figures.idle_ns[CAUSE_##name]);
        CAUSES(X)
#undef X
    }
    return rows;
}

static json_t *waits_json(const struct explanation *explanation, const struct profile *profile) {
    g_autoptr(GPtrArray) stacks = waits_by_stack(explanation, NULL);
    json_t *rows = json_array();
    for (guint i = 0; i < stacks->len; i++) {
        const struct wait_blame *blame = stacks->pdata[i];
        json_t *row = row_at(rows, blame->wait->stack);
        set_text(row, "name", blame->command ? site_name(blame->command) : NO_COMMAND);
        set_text(row, "label", blame->command ? site_label(profile, blame->command) : NO_COMMAND);
        set_text(row, "call", blame->wait->function);
        set_number(row, "total_ns", blame->total_ns);
    }
    return rows;
}

static json_t *advice_json(const struct explanation *explanation, const struct profile *profile) {
    g_autoptr(GArray) findings = advice_find(profile, explanation);
    json_t *rows = json_array();
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = &g_array_index(findings, struct finding, i);
        json_t *row = row_at(rows, finding->stack);
        set_text(row, "rule", finding->rule);
        set_number(row, "saving_ns", finding->saving_ns);
        set_number(row, "per_iteration_ns", finding->per_iteration_ns);
        set_text(row, "text", finding->text);
        set_text(row, "evidence", finding->evidence);
    }
    return rows;
}

static json_t *devices_json(const struct explanation *explanation, const struct profile *profile) {
    json_t *rows = json_array();
    for (guint i = 0; i < explanation->devices->len; i++) {
        const struct device_blame *blame = explanation->devices->pdata[i];
        json_t *row = json_object();
        set_text(row, "device", device_label(profile, blame->device));
        set_number(row, "span_ns", device_span_ns(&blame->figures));
        set_number(row, "busy_ns", blame->figures.busy_ns);
        set_number(row, "idle_ns", blame->figures.idle_ns);
        set_number(row, "stall_ns", blame->figures.stall_ns);
        set_number(row, "unknown_ns", blame->figures.unknown_ns);
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *account_json(const struct explanation *explanation) {
    json_t *account = json_object(), *caveats = json_array();
#define X(name, key) set_number(account, key, explanation->run.part_ns[PART_##name]);
    PARTS(X)
#undef X
    g_autoptr(GPtrArray) sentences = account_caveats(explanation);
    for (guint i = 0; i < sentences->len; i++)
        json_array_append_new(caveats, json_string(sentences->pdata[i]));
    json_object_set_new(account, "caveats", caveats);
    return account;
}

static json_t *phases_json(const struct phases *phases) {
    if (!phases->iterations) return json_null();
    json_t *object = json_object();
    set_number(object, "iterations", phases->iterations);
    set_number(object, "iteration_ns", phases->iteration_ns);
    set_number(object, "startup_ns", phases->startup_ns);
    set_number(object, "steady_ns", phases->steady_ns);
    set_number(object, "teardown_ns", phases->teardown_ns);
    return object;
}

void explain_json(const void *result, const struct profile *profile, json_t *document) {
    const struct explanation *explanation = result;
    json_object_set_new(document, "account", account_json(explanation));
    json_object_set_new(document, "phases", phases_json(&explanation->phases));
    json_object_set_new(document, "busy", devices_json(explanation, profile));
    json_object_set_new(document, "idle", idle_json(explanation));
    json_object_set_new(document, "waits", waits_json(explanation, profile));
    json_object_set_new(document, "advice", advice_json(explanation, profile));
}
