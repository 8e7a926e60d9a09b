/* Large blocking transfers, during which neither the host nor the kernels get anything done. */
#include "analyzer/advice/rule.h"

static uint64_t kernels_ns(const struct advisor *advisor) {
    return advisor->explanation->run.part_ns[PART_KERNELS];
}

static void check(struct advisor *advisor, const struct subject *subject) {
    const struct site *site = subject->site;
    const struct figures *figures = subject->figures;
    if (!site->blocking || (site->op != OP_READ && site->op != OP_WRITE) ||
        figures->count < LEAST_REPEATS || figures->bytes / figures->count <= SMALL_BYTES ||
        is_round_trip(subject))
        return;
    /* What already ran beside a kernel, on another queue, has nothing more to gain. */
    uint64_t alone_ns =
        MIN(figures_total_ns(figures), advisor->explanation->run.part_ns[PART_TRANSFERS]);
    advise(
        advisor, subject, overlap_gain_ns(advisor, site->device, alone_ns, kernels_ns(advisor)),
        intern_printf("Make this %s non-blocking on a second queue, so that kernels run meanwhile.",
                      op_name(site->op)),
        intern_printf("%s blocking %ss of %s took %s", COUNT(figures->count), op_name(site->op),
                      BYTES(figures->bytes / figures->count), TOTAL(figures)));
}

void advise_blocking_transfer(struct advisor *advisor) {
    for_each_subject(advisor, ROWS_TRANSFERS, 0, check);
}
