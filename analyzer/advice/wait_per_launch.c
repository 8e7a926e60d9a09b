/* Each launch is waited for before the next is enqueued, so the device stops between them. */
#include "analyzer/advice/rule.h"

static void check(struct advisor *advisor, const struct subject *subject) {
    const struct site_figures *blame = &subject->blame.figures;
    if (blame->lone_waits < LEAST_REPEATS) return;
    advise(advisor, subject, blame->lone_wait_ns,
           "Wait only where the host needs a result, not after every launch.",
           intern_printf("%s waits each covered a single launch, and left the device idle for %s "
                         "until the next command started",
                         COUNT(blame->lone_waits),
                         DURATION(blame->lone_wait_ns / blame->lone_waits)));
}

void advise_wait_per_launch(struct advisor *advisor) {
    for_each_subject(advisor, ROWS_OTHER_CALLS, 0, check);
}
