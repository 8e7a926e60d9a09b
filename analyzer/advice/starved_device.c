/* The device waits, again and again, while the host runs its own code. */
#include "analyzer/advice/rule.h"
#include "analyzer/base/each.h"
#include "analyzer/profile/group.h"

/* The host can only do its work meanwhile if it has waited. */
static uint64_t spare_ns(const struct advisor *advisor, const struct device *device) {
    uint64_t waits_ns = 0;
    FOR_EACH (const struct wait_blame, blame, advisor->explanation->waits)
        waits_ns += blame->total_ns;
    return MIN(waits_ns, device_busy_ns(advisor, device));
}

static void check(struct advisor *advisor, const struct subject *subject) {
    const struct site_figures *blame = &subject->blame.figures;
    const struct device *device = subject->site->device;
    uint64_t own_ns = blame->idle_ns[CAUSE_OWN];
    if (blame->gaps < LEAST_REPEATS || is_round_trip(subject)) return;
    /* One long gap, such as reading the input, is not starvation. */
    struct cut cut = {0};
    if (blame->longest_own_ns > own_ns / 2) {
        own_ns -= blame->longest_own_ns;
        cut.lead_below_ns = blame->longest_own_ns / advisor->explanation->run.processes / 2;
    }
    if (own_ns / blame->gaps < LEAST_HOST_WORK_NS) return;

    bool can_hide = own_ns / 2 < spare_ns(advisor, device);
    *(can_hide ? &cut.hidden_lead : &cut.lead) = spare_share(advisor, device);
    advise(advisor, subject, own_ns, cut,
           can_hide ? "Do the host's work for this step while the device runs the last one."
                    : "Speed up the host code before this line, or move it into a kernel.",
           intern_printf("the device was idle for %s while the host ran its own code, %s before "
                         "each of %s commands%s",
                         DURATION(own_ns), DURATION(own_ns / blame->gaps), COUNT(blame->gaps),
                         host_code_text(advisor, subject)));
}

void advise_starved_device(struct advisor *advisor) {
    for_each_subject(advisor, ROWS_WORK, 0, check);
}
