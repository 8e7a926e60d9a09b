/* Runs the rules, and keeps the findings that are worth a reader's time. */
#include "analyzer/advice/advice.h"

#include "analyzer/advice/rule.h"
#include "analyzer/base/each.h"
#include "analyzer/explain/explain.h"
#include "analyzer/json/members.h"
#include "analyzer/json/values.h"

enum {
    LEAST_SAVING_NS = 1000000,
    LEAST_FINDING_PERCENT = 2,
    MAX_FINDINGS_PER_RULE = 3,
};

static const struct rule {
    void (*check)(struct advisor *advisor);
    const char *name;
} rules[] = {
#define X(function, name) {advise_##function, name},
    RULES(X)
#undef X
};

static int by_saving(const void *left, const void *right) {
    const struct finding *a = left, *b = right;
    return COMPARE(b->saving_ns, a->saving_ns);
}

static double saving_percent(const struct finding *finding, const struct explanation *explanation) {
    if (finding->per_iteration_ns)
        return 100.0 * (double)finding->per_iteration_ns /
               (double)MAX(explanation->phases.iteration_ns, 1);
    return 100.0 * (double)finding->saving_ns * (double)explanation->run.processes /
           (double)MAX(parts_sum_ns(explanation->run.part_ns), 1);
}

/* A finding that is spread over several lines counts as a whole, and its costliest line is shown.
 */
static void keep_worthwhile(GArray *kept, GArray *found, const struct explanation *explanation) {
    g_array_sort(found, by_saving);
    const struct finding *findings = (const struct finding *)found->data;
    double percent = 0;
    uint64_t saving_ns = 0;
    for (guint i = 0; i < found->len; i++) {
        percent += saving_percent(&findings[i], explanation);
        saving_ns += findings[i].saving_ns;
    }
    bool matters = percent >= LEAST_RULE_PERCENT && saving_ns >= LEAST_SAVING_NS;
    for (guint i = 0; i < MIN(found->len, MAX_FINDINGS_PER_RULE); i++)
        if (findings[i].not_about_time ||
            (matters && (!i || saving_percent(&findings[i], explanation) >= LEAST_FINDING_PERCENT)))
            g_array_append_val(kept, findings[i]);
}

static void *derive(const struct profile *profile) {
    const struct explanation *explanation = explanation_of(profile);
    if (!explanation) return NULL;
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(struct finding));
    for (size_t i = 0; i < G_N_ELEMENTS(rules) && profile->processes->len; i++) {
        g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct finding));
        rules[i].check(&(struct advisor){profile, explanation, rules[i].name, found, NULL});
        keep_worthwhile(kept, found, explanation);
    }
    g_array_sort(kept, by_saving);
    return kept;
}

static void free_findings(void *findings) {
    g_array_unref(findings);
}

static const struct member members[] = {
    MEMBER_AS("frames", finding, stack, 0),   MEMBER_WITH(OR_EMPTY, finding, rule),
    MEMBER_WITH(IF_SET, finding, paths),      MEMBER(finding, saving_ns),
    MEMBER(finding, per_iteration_ns),        MEMBER_WITH(OR_EMPTY, finding, text),
    MEMBER_WITH(OR_EMPTY, finding, evidence), {0}};

static void advice_json(const void *findings, const struct profile *profile, json_t *document) {
    json_t *rows = add_list(document, "advice");
    FOR_EACH_IN (const struct finding, finding, (const GArray *)findings)
        set_text(members_write(add_row(rows), members, finding, NULL), "caller",
                 finding_place(profile, finding).text);
}

/* A JSON profile lacks what the rules need, so its findings are taken as they are. */
static void *advice_from_document(const json_t *document, const struct profile *profile) {
    if (!explanation_of(profile)) return NULL;
    GArray *findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
    FOR_EACH_JSON (row, json_object_get(document, "advice")) {
        struct finding finding;
        members_read(row, members, &finding, NULL);
        finding.not_about_time = !finding.saving_ns;
        g_array_append_val(findings, finding);
    }
    return findings;
}

const struct analysis advice_analysis = {
    .name = "advice",
    .free = free_findings,
    .from_document = advice_from_document,
    .derive = derive,
    .json = advice_json,
};

const GArray *advice_of(const struct profile *profile) {
    return profile_result(profile, &advice_analysis);
}
