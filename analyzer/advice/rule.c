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

struct finding *advise_at(struct advisor *advisor, const struct stack *stack, uint64_t saving_ns,
                          const char *text, const char *evidence) {
    const struct run_figures *run = &advisor->explanation->run;
    struct finding finding = {
        .rule = advisor->rule,
        .stack = stack,
        .text = intern_text(text),
        .evidence = intern_text(evidence),
        .saving_ns = MIN(saving_ns, parts_sum_ns(run->part_ns)) / MAX(run->processes, 1),
    };
    g_array_append_val(advisor->findings, finding);
    return &g_array_index(advisor->findings, struct finding, advisor->findings->len - 1);
}

void advise(struct advisor *advisor, const struct subject *subject, uint64_t saving_ns,
            const char *text, const char *evidence) {
    if (!saving_ns) return;
    struct finding *finding = advise_at(advisor, subject->site->stack, saving_ns, text, evidence);
    uint64_t iterations = advisor->explanation->phases.iterations;
    uint64_t steady = subject->blame.figures.steady_count, count = subject->figures->count;
    if (iterations > 1 && steady >= LEAST_REPEATS - 1 && steady >= count / 3)
        finding->per_iteration_ns =
            MIN(scaled(finding->saving_ns, steady, count) / (iterations - 1),
                advisor->explanation->phases.iteration_ns);
}

void spread_over_iterations(const struct advisor *advisor, struct finding *finding) {
    const struct phases *phases = &advisor->explanation->phases;
    if (phases->iterations)
        finding->per_iteration_ns =
            MIN(finding->saving_ns / phases->iterations, phases->iteration_ns);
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

uint64_t overlap_gain_ns(const struct advisor *advisor, const struct device *device,
                         uint64_t host_ns, uint64_t device_ns) {
    uint64_t gain_ns = MIN(host_ns, device_ns);
    if (!device_is_cpu(device)) return gain_ns;
    double cores = host_cores(advisor->profile), units = MIN(device->compute_units ?: cores, cores);
    double spare_ns = ((double)host_ns * (cores - 1) + (double)device_ns * (cores - units)) / cores;
    return spare_ns < (double)gain_ns ? (uint64_t)spare_ns : gain_ns;
}

uint64_t offload_gain_ns(const struct advisor *advisor, const struct device *device,
                         uint64_t host_ns) {
    if (!device_is_cpu(device)) return host_ns;
    return host_ns - scaled(host_ns, 1000, (uint64_t)(host_cores(advisor->profile) * 1000));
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
