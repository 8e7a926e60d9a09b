/* One rank keeps coming last, and the others wait for it. */
#include "analyzer/advice/rule.h"
#include "analyzer/base/each.h"
#include "analyzer/host/host.h"
#include "analyzer/host/ranks.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"
#include "analyzer/ranks/ranks.h"

static uint64_t other_calls_ns(const struct rank_summary *rank) {
    return rank->mpi_ns - MIN(rank->mpi_ns, rank->barrier_ns);
}

static void spread_over_iterations(const struct advisor *advisor, struct finding *finding) {
    uint64_t iterations = advisor->explanation->phases.iterations;
    if (iterations) finding->per_iteration_ns = finding->saving_ns / iterations;
}

/* Names the rank's slow function, if that explains a quarter of what each other rank waited. */
static const char *function_text(const struct advisor *advisor, int64_t rank, uint64_t wait_ns) {
    const struct host_time *host = host_time_of(advisor->profile);
    struct host_excess excess = host ? host_rank_excess(host, rank) : (struct host_excess){0};
    if (excess.time_ns <= wait_ns / 4) return "";
    return intern_printf("; in the whole run it spent ~%s more than they did in %s",
                         DURATION(excess.time_ns), frame_text(excess.function));
}

static void check_barrier(struct advisor *advisor, const struct barrier_site *barrier) {
    const struct spread *wait = &barrier->wait;
    if (barrier->last_rank == NO_RANK || wait->ranks < 2 ||
        barrier->last_count < barrier->matched / 2)
        return;
    /* Even the last rank spends some time in the call. With equal shares of the work, the job gains
     * the mean of what the ranks wait beyond that. */
    uint64_t excess_ns = wait->total_ns - MIN(wait->total_ns, wait->min_ns * wait->ranks);
    const char *cause =
        barrier->excess_count ? intern_printf("; %s", excess_text(&barrier->excesses[0])) : "";
    struct finding *finding = advise_at(
        advisor, barrier->stack, excess_ns,
        intern_printf("Give rank %" G_GINT64_FORMAT " less work before this barrier.",
                      barrier->last_rank),
        intern_printf("it came last %s of the time, and the others waited %s each%s%s",
                      SHARE(barrier->last_count, barrier->matched),
                      DURATION(excess_ns / (wait->ranks - 1)), cause,
                      function_text(advisor, barrier->last_rank, excess_ns / (wait->ranks - 1))));
    finding->paths = 1;
    if (wait->count / wait->ranks >= LEAST_REPEATS) spread_over_iterations(advisor, finding);
}

/* Other calls are not matched between ranks, but the late rank is the one that waits least. */
static void check_other_calls(struct advisor *advisor, const struct job *job) {
    const struct rank_summary *ranks = (const struct rank_summary *)job->ranks->data, *late = ranks;
    uint64_t all_ns = 0, barriers_ns = 0;
    for (guint i = 0; i < job->ranks->len; i++) {
        all_ns += other_calls_ns(&ranks[i]);
        barriers_ns += ranks[i].barrier_ns;
        if (other_calls_ns(&ranks[i]) < other_calls_ns(late)) late = &ranks[i];
    }
    if (barriers_ns > all_ns) return; /* they tell it better */
    /* Where even that rank is in MPI half as long as the others, the time is communication. */
    if (job->ranks->len < 2 || other_calls_ns(late) >= all_ns / job->ranks->len / 2) return;

    g_autoptr(GPtrArray) calls =
        rows_group(advisor->profile->rows, ROWS_OTHER_CALLS, BY_OP | BY_FUNCTION | BY_STACK);
    FOR_EACH (const struct row, call, calls) {
        if (call->site->op != OP_MPI || call->figures.count / job->ranks->len < LEAST_REPEATS)
            continue;
        uint64_t excess_ns = all_ns - other_calls_ns(late) * job->ranks->len;
        struct finding *finding = advise_at(
            advisor, call->site->stack, excess_ns,
            intern_printf("Give rank %" G_GINT64_FORMAT " less work: the others wait for it in %s.",
                          late->rank, call->site->function),
            intern_printf("it spent %s in MPI calls, and the others %s each%s",
                          DURATION(other_calls_ns(late)),
                          DURATION((all_ns - other_calls_ns(late)) / (job->ranks->len - 1)),
                          function_text(advisor, late->rank, excess_ns / (job->ranks->len - 1))));
        finding->paths = 1;
        spread_over_iterations(advisor, finding);
        return;
    }
}

void advise_rank_imbalance(struct advisor *advisor) {
    const struct job *job = profile_job(advisor->profile);
    if (!job) return;
    for (guint i = 0; i < job->barriers->len; i++)
        check_barrier(advisor, &g_array_index(job->barriers, struct barrier_site, i));
    check_other_calls(advisor, job);
}
