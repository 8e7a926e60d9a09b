/* Each launch is waited for before the next is enqueued, so the device stops between them. */
#include "analyzer/advice/rule.h"
#include "analyzer/profile/group.h"

static void check(struct advisor *advisor, const struct subject *subject) {
    const struct site_figures *blame = &subject->blame.figures;
    if (blame->lone_waits < LEAST_REPEATS) return;
    advise(advisor, subject, blame->lone_wait_ns, (struct cut){.no_wait = true},
           "Wait only where the host needs a result, not after every launch.",
           intern_printf("%s waits each covered a single launch, and left the device idle for %s "
                         "until the next command started",
                         COUNT(blame->lone_waits),
                         DURATION(blame->lone_wait_ns / blame->lone_waits)));
}

/* A solver does need some results, so this must cost it more before it is worth saying. */
static void check_read(struct advisor *advisor, const struct subject *subject) {
    const struct site_figures *blame = &subject->blame.figures;
    const struct figures *figures = subject->figures;
    if (blame->lone_waits < LEAST_REPEATS || figures->bytes / figures->count > SMALL_BYTES ||
        blame->lone_wait_ns < device_busy_ns(advisor, subject->site->device) / 4)
        return;
    advise(advisor, subject, blame->lone_wait_ns,
           (struct cut){.work = 1, .latency = 1, .no_wait = true},
           "Read this result less often, or use it in a kernel without reading it.",
           intern_printf("%s blocking reads of %s each came after a few commands, and left the "
                         "device idle for %s",
                         COUNT(blame->lone_waits), BYTES(figures->bytes / figures->count),
                         DURATION(blame->lone_wait_ns / blame->lone_waits)));
}

void advise_wait_per_launch(struct advisor *advisor) {
    for_each_subject(advisor, ROWS_TRANSFERS, 0, check_read);
    for_each_subject(advisor, ROWS_OTHER_CALLS, 0, check);
}
