/* A kernel that runs for less time than it takes to launch. */
#include "analyzer/advice/rule.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"

enum {
    LEAST_LAUNCHES = 50,
    LONGEST_NS = 200000, /* a launch that takes longer tells of a busy host, not of the kernel */
};

static void check(struct advisor *advisor, const struct subject *subject) {
    const struct figures *figures = subject->figures;
    const struct site_figures *blame = &subject->blame.figures;
    if (figures->time.count < LEAST_LAUNCHES) return;
    /* The host's call and the driver's latency overlap, so the longer one sets the pace. */
    uint64_t call_ns = figures->host_ns / MAX(figures->calls, 1);
    uint64_t cost_ns = MAX(call_ns, blame->idle_ns[CAUSE_LAUNCH] / figures->time.count);
    uint64_t mean_ns = figures->time.sum_ns / figures->time.count;
    if (mean_ns >= MIN(cost_ns, LONGEST_NS)) return;

    /* The wait-per-launch rule answers for the gaps that follow a wait. */
    if (blame->after_lone_wait_ns > figures_idle_ns(blame) / 2) return;
    advise(advisor, subject, cost_ns * figures->count, (struct cut){.call = 1, .latency = 1},
           intern_printf("Give %s more work in each launch, or merge it with its neighbours.",
                         site_title(advisor->profile, subject->site)),
           intern_printf("%s launches ran for %s each, and took %s each to launch",
                         COUNT(figures->count), estimate_text(mean_ns, figures->estimated).text,
                         DURATION(cost_ns)));
}

void advise_short_kernel(struct advisor *advisor) {
    for_each_subject(advisor, ROWS_KERNELS, BY_KERNEL, check);
}
