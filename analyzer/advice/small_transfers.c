/* Small transfers that follow one another, each paying for a launch of its own. */
#include "analyzer/advice/rule.h"
#include "analyzer/profile/group.h"

enum { LEAST_CHAINED = 16 };

static void check(struct advisor *advisor, const struct subject *subject) {
    const struct figures *figures = subject->figures;
    const struct site_figures *blame = &subject->blame.figures;
    uint32_t op = subject->site->op;
    if ((op != OP_READ && op != OP_WRITE && op != OP_COPY) || blame->chained < LEAST_CHAINED ||
        figures->bytes / figures->count > SMALL_BYTES)
        return;
    double share = share_of(blame->chained, figures->count);
    advise(advisor, subject, blame->chained_ns,
           (struct cut){.work = share, .call = share, .latency = share},
           "Gather these small transfers into one, or use a rectangular transfer.",
           intern_printf("%s transfers of %s came right after another %s, and cost %s each",
                         COUNT(blame->chained), BYTES(figures->bytes / figures->count), op_name(op),
                         DURATION(blame->chained_ns / blame->chained)));
}

void advise_small_transfers(struct advisor *advisor) {
    for_each_subject(advisor, ROWS_TRANSFERS, 0, check);
}
