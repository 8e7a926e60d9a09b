#include "analyzer/advice/rule.h"

#include "analyzer/base/each.h"
#include "analyzer/base/index.h"
#include "analyzer/host/parts.h"

struct place finding_place(const struct profile *profile, const struct finding *finding) {
    if (!finding->paths) return place_of_line(profile, finding->stack, NULL);
    struct place place = place_of_path(profile, finding->stack, NULL);
    const char *others = finding->paths > 1
                             ? intern_printf(" and %s more call path%s", COUNT(finding->paths - 1),
                                             PLURAL(finding->paths - 1))
                             : "";
    return (struct place){place.frame, intern_printf("%s%s", place.text, others),
                          intern_printf("%s%s", place.brief, others)};
}

struct finding *advise_at(struct advisor *advisor, const struct stack *stack, uint64_t stake_ns,
                          const char *text, const char *evidence) {
    const struct run_figures *run = &advisor->explanation->run;
    struct finding finding = {
        .rule = advisor->rule,
        .stack = stack,
        .text = intern_text(text),
        .evidence = intern_text(evidence),
        .saving_ns = MIN(stake_ns, parts_sum_ns(run->part_ns)) / MAX(run->processes, 1),
    };
    g_array_append_val(advisor->findings, finding);
    return &g_array_index(advisor->findings, struct finding, advisor->findings->len - 1);
}

struct finding *advise(struct advisor *advisor, const struct subject *subject, uint64_t stake_ns,
                       struct cut cut, const char *text, const char *evidence) {
    struct finding *finding = advise_at(advisor, subject->site->stack, stake_ns, text, evidence);
    finding_cut(advisor, finding, subject->rows, NULL, cut);
    uint64_t iterations = advisor->explanation->phases.iterations;
    uint64_t steady = subject->blame.figures.steady_count, count = subject->figures->count;
    if (iterations > 1 && steady >= LEAST_REPEATS - 1 && steady >= count / 3)
        finding->iteration_share = share_of(steady, count) / (double)(iterations - 1);
    return finding;
}

void finding_cut(struct advisor *advisor, struct finding *finding, const GPtrArray *rows,
                 const struct stack *stack, struct cut cut) {
    if (!finding->scenario) g_ptr_array_add(advisor->scenarios, finding->scenario = scenario_new());
    FOR_EACH (const struct row, row, rows)
        if ((!stack || row->site->stack == stack) &&
            !g_hash_table_contains(finding->scenario->cuts, row->site))
            scenario_cut(finding->scenario, row->site, cut);
}

void spread_over_iterations(const struct advisor *advisor, struct finding *finding) {
    finding->iteration_share = share_of(1, advisor->explanation->phases.iterations);
}

bool matters_alone(const struct advisor *advisor, uint64_t saving_ns) {
    const struct run_figures *run = &advisor->explanation->run;
    return saving_ns >= scaled(parts_sum_ns(run->steady_part_ns) ?: parts_sum_ns(run->part_ns),
                               LEAST_RULE_PERCENT, 100);
}

/* Of one process: ranks on one host share them. */
static double host_cores(const struct profile *profile) {
    const struct process *first = profile->processes->pdata[0];
    unsigned ranks = 0;
    FOR_EACH (const struct process, process, profile->processes)
        ranks +=
            process->identity.rank != NO_RANK && process->identity.host == first->identity.host;
    return MAX((double)first->identity.cpu_count / MAX(ranks, 1), 1);
}

double spare_share(const struct advisor *advisor, const struct device *device) {
    return device_is_cpu(device) ? 1 - 1 / host_cores(advisor->profile) : 1;
}

uint64_t device_busy_ns(const struct advisor *advisor, const struct device *device) {
    const struct device_blame *blame =
        index_find(advisor->explanation->device_index, &device, sizeof device);
    return blame ? blame->figures.busy_ns : 0;
}

const char *host_code_text(const struct advisor *advisor, const struct subject *subject) {
    uint64_t own_ns = subject->blame.figures.idle_ns[CAUSE_OWN];
    g_autoptr(GArray) parts = host_parts_before(advisor->profile, subject->rows, own_ns);
    const char *text = "";
    for (guint i = 0; i < MIN(parts->len, 2); i++) {
        const struct host_part *part = &g_array_index(parts, struct host_part, i);
        if (part->time_ns <= own_ns / (i ? 4 : 10)) break;
        text = intern_printf("%s%s ~%s %s", text, i ? "," : ":", SHARE(part->time_ns, own_ns),
                             part->place.text);
    }
    return text;
}
