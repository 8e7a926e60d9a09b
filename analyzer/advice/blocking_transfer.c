/* Large blocking transfers, during which neither the host nor the kernels get anything done. */
#include "analyzer/advice/rule.h"
#include "analyzer/profile/group.h"

/* The round-trip rule answers for the read that starts one, too. */
static void note_round_trip(struct advisor *advisor, const struct subject *subject) {
    if (is_round_trip(subject))
        g_hash_table_add(advisor->state, (void *)stack_user_line(subject->blame.download->stack));
}

static void check(struct advisor *advisor, const struct subject *subject) {
    const struct site *site = subject->site;
    const struct figures *figures = subject->figures;
    const struct site_figures *blame = &subject->blame.figures;
    /* Loading the input, or fetching the result, has no kernels beside it to overlap with. */
    if (blame->between_kernels < LEAST_REPEATS - 1) return;
    if (site->op == OP_READ && g_hash_table_contains(advisor->state, stack_user_line(site->stack)))
        return;
    if (!site->blocking || (site->op != OP_READ && site->op != OP_WRITE) ||
        figures->count < LEAST_REPEATS || figures->bytes / figures->count <= SMALL_BYTES ||
        is_round_trip(subject))
        return;
    advise(
        advisor, subject, figures_total_ns(figures),
        (struct cut){.hidden = spare_share(advisor, site->device)},
        intern_printf("Make this %s non-blocking on a second queue, so that kernels run meanwhile.",
                      op_name(site->op)),
        intern_printf("%s blocking %ss of %s took %s", COUNT(figures->count), op_name(site->op),
                      BYTES(figures->bytes / figures->count), TOTAL(figures)));
}

void advise_blocking_transfer(struct advisor *advisor) {
    g_autoptr(GHashTable) downloads = g_hash_table_new(NULL, NULL);
    advisor->state = downloads;
    for_each_subject(advisor, ROWS_TRANSFERS, 0, note_round_trip);
    for_each_subject(advisor, ROWS_TRANSFERS, 0, check);
}
