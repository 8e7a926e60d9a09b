/* The same rank keeps coming last to a barrier, and the others wait for it. */
#include "analyzer/advice/rule.h"
#include "analyzer/ranks/ranks.h"

static void check(struct advisor *advisor, const struct barrier_site *barrier) {
    const struct spread *wait = &barrier->wait;
    if (barrier->last_rank == NO_RANK || wait->ranks < 2 ||
        barrier->last_count < barrier->matched / 2)
        return;
    /* Even the last rank spends some time in the call. With equal shares of the work, the job gains
     * the mean of what the ranks wait beyond that. */
    uint64_t excess_ns = wait->total_ns - MIN(wait->total_ns, wait->min_ns * wait->ranks);
    g_autofree char *cause = barrier->excess_count
                                 ? g_strdup_printf("; %s", excess_text(&barrier->excesses[0]))
                                 : g_strdup("");
    struct finding *finding =
        advise_at(advisor, barrier->stack, excess_ns,
                  g_strdup_printf("Give rank %" G_GINT64_FORMAT " less work before this barrier.",
                                  barrier->last_rank),
                  g_strdup_printf("it came last %s of the time, and the others waited %s each%s",
                                  SHARE(barrier->last_count, barrier->matched),
                                  DURATION(excess_ns / (wait->ranks - 1)), cause));
    uint64_t iterations = advisor->explanation->phases.iterations;
    if (iterations && wait->count / wait->ranks >= LEAST_REPEATS)
        finding->per_iteration_ns = finding->saving_ns / iterations;
}

void advise_rank_imbalance(struct advisor *advisor) {
    const struct job *job = profile_job(advisor->profile);
    for (guint i = 0; job && i < job->barriers->len; i++)
        check(advisor, &g_array_index(job->barriers, struct barrier_site, i));
}
