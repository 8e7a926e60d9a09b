/* Runs the rules, and keeps the findings that are worth a reader's time. */
#include "analyzer/advice/advice.h"

#include "analyzer/advice/rule.h"
#include "analyzer/base/each.h"
#include "analyzer/explain/explain.h"
#include "analyzer/json/members.h"
#include "analyzer/json/values.h"
#include "analyzer/path/path.h"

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

static void set_saving(struct finding *finding, double saving_ns,
                       const struct explanation *explanation) {
    finding->saving_ns = (uint64_t)llround(MAX(saving_ns, 0));
    finding->per_iteration_ns =
        MIN((uint64_t)llround((double)finding->saving_ns * finding->iteration_share),
            explanation->phases.iteration_ns);
}

static uint64_t wall_ns(const struct explanation *explanation) {
    return parts_sum_ns(explanation->run.part_ns) / MAX(explanation->run.processes, 1);
}

static double saving_percent(const struct finding *finding, const struct explanation *explanation) {
    return 100 * (finding->per_iteration_ns
                      ? share_of(finding->per_iteration_ns, explanation->phases.iteration_ns)
                      : share_of(finding->saving_ns, wall_ns(explanation)));
}

/* What one rule has found. */
struct verdict {
    GArray *findings;
    double rest_percent, rest_ns; /* of those that have been left out */
};

/* A finding that is spread over several lines counts as a whole, and its costliest line is shown.
 */
static void keep_worthwhile(struct verdict *verdict, const struct explanation *explanation) {
    g_array_sort(verdict->findings, by_saving);
    double percent = verdict->rest_percent, saving_ns = verdict->rest_ns;
    FOR_EACH_IN (const struct finding, finding, verdict->findings) {
        percent += saving_percent(finding, explanation);
        saving_ns += (double)finding->saving_ns;
    }
    bool matters = percent >= LEAST_RULE_PERCENT && saving_ns >= LEAST_SAVING_NS;
    guint kept = 0;
    FOR_EACH_IN (const struct finding, finding, verdict->findings) {
        if (!finding->not_about_time &&
            (!matters || !finding->saving_ns || kept == MAX_FINDINGS_PER_RULE ||
             (kept && saving_percent(finding, explanation) < LEAST_FINDING_PERCENT)))
            break;
        percent -= saving_percent(finding, explanation);
        saving_ns -= (double)finding->saving_ns;
        kept++;
    }
    *verdict = (struct verdict){g_array_set_size(verdict->findings, kept), percent, saving_ns};
}

/* Those that have been left out are taken to gain as much of their stake as the others. */
static const double *take_gains(struct verdict *verdict, const double *gain_ns,
                                const struct explanation *explanation) {
    uint64_t stake_ns = 0, saving_ns = 0;
    FOR_EACH_IN (struct finding, finding, verdict->findings) {
        stake_ns += finding->saving_ns;
        if (finding->scenario)
            set_saving(finding,
                       *gain_ns++ +
                           (double)finding->beyond_model_ns / (double)explanation->run.processes,
                       explanation);
        saving_ns += finding->saving_ns;
    }
    verdict->rest_percent *= share_of(saving_ns, stake_ns);
    verdict->rest_ns *= share_of(saving_ns, stake_ns);
    keep_worthwhile(verdict, explanation);
    return gain_ns;
}

/* Without a model, the stakes stand. */
static void ask_model(const struct profile *profile, struct verdict *verdicts) {
    g_autoptr(GPtrArray) scenarios = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        FOR_EACH_IN (const struct finding, finding, verdicts[i].findings)
            if (finding->scenario) g_ptr_array_add(scenarios, finding->scenario);
    double gains_ns[G_N_ELEMENTS(rules) * MAX_FINDINGS_PER_RULE];
    if (!path_gains(profile, (struct scenario **)scenarios->pdata, scenarios->len, gains_ns))
        return;
    const double *gain_ns = gains_ns;
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        gain_ns = take_gains(&verdicts[i], gain_ns, explanation_of(profile));
}

/* 0 when that cannot be told. */
static uint64_t joint_saving_ns(const struct profile *profile, const GArray *findings) {
    const struct explanation *explanation = explanation_of(profile);
    struct scenario *all = scenario_new();
    uint64_t most_ns = 0, beyond_ns = 0, count = 0;
    FOR_EACH_IN (const struct finding, finding, findings) {
        if (finding->scenario) scenario_add(all, finding->scenario);
        beyond_ns += finding->scenario ? finding->beyond_model_ns / explanation->run.processes
                                       : finding->saving_ns;
        most_ns = MAX(most_ns, finding->saving_ns);
        count += !finding->not_about_time;
    }
    double gain_ns = 0;
    bool is_known = count < 2 || path_gains(profile, &all, 1, &gain_ns);
    scenario_free(all);
    return is_known ? MAX(MIN((uint64_t)llround(MAX(gain_ns, 0)) + beyond_ns, wall_ns(explanation)),
                          most_ns)
                    : 0;
}

static struct advice *advice_new(void) {
    struct advice advice = {.findings = g_array_new(FALSE, TRUE, sizeof(struct finding))};
    return g_memdup2(&advice, sizeof advice);
}

static void advice_free(void *advice) {
    g_array_unref(((struct advice *)advice)->findings);
    g_free(advice);
}

static void *derive(const struct profile *profile) {
    const struct explanation *explanation = explanation_of(profile);
    if (!explanation) return NULL;
    struct advice *advice = advice_new();
    if (!profile->processes->len) return advice;
    g_autoptr(GPtrArray) scenarios = g_ptr_array_new_with_free_func((GDestroyNotify)scenario_free);
    struct verdict verdicts[G_N_ELEMENTS(rules)] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        GArray *found = verdicts[i].findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
        rules[i].check(
            &(struct advisor){profile, explanation, rules[i].name, found, scenarios, NULL});
        FOR_EACH_IN (struct finding, finding, found)
            set_saving(finding, (double)finding->saving_ns, explanation);
        keep_worthwhile(&verdicts[i], explanation);
    }
    ask_model(profile, verdicts);
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        g_array_append_vals(advice->findings, verdicts[i].findings->data,
                            verdicts[i].findings->len);
        g_array_unref(verdicts[i].findings);
    }
    g_array_sort(advice->findings, by_saving);
    advice->saving_ns = joint_saving_ns(profile, advice->findings);
    FOR_EACH_IN (struct finding, finding, advice->findings) finding->scenario = NULL;
    return advice;
}

static const struct member members[] = {
    MEMBER_AS("frames", finding, stack, 0),   MEMBER_WITH(OR_EMPTY, finding, rule),
    MEMBER_WITH(IF_SET, finding, paths),      MEMBER(finding, saving_ns),
    MEMBER(finding, per_iteration_ns),        MEMBER_WITH(OR_EMPTY, finding, text),
    MEMBER_WITH(OR_EMPTY, finding, evidence), {0}};

static void advice_json(const void *result, const struct profile *profile, json_t *document) {
    const struct advice *advice = result;
    if (advice->saving_ns) set_number(document, "advice_saving_ns", advice->saving_ns);
    json_t *rows = add_list(document, "advice");
    FOR_EACH_IN (const struct finding, finding, advice->findings)
        set_text(members_write(add_row(rows), members, finding, NULL), "caller",
                 finding_place(profile, finding).text);
}

/* A JSON profile lacks what the rules need, so its findings are taken as they are. */
static void *advice_from_document(const json_t *document, const struct profile *profile) {
    if (!explanation_of(profile)) return NULL;
    struct advice *advice = advice_new();
    advice->saving_ns = get_number(document, "advice_saving_ns");
    FOR_EACH_JSON (row, json_object_get(document, "advice")) {
        struct finding finding = {0};
        members_read(row, members, &finding, NULL);
        finding.not_about_time = !finding.saving_ns;
        g_array_append_val(advice->findings, finding);
    }
    return advice;
}

const struct analysis advice_analysis = {
    .name = "advice",
    .free = advice_free,
    .from_document = advice_from_document,
    .derive = derive,
    .json = advice_json,
};

const struct advice *advice_of(const struct profile *profile) {
    return profile_result(profile, &advice_analysis);
}
