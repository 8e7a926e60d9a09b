/* Ranks wait, in the end, for one that has more to do: always the same one, or one after another.
 */
#include "analyzer/advice/rule.h"
#include "analyzer/base/each.h"
#include "analyzer/ranks/ranks.h"

#include <inttypes.h>

enum {
    /* Where no rank stands out, chance makes some late by a little. It takes this much of the run,
     * and of the others' work, to be more than that. */
    LEAST_MOVING_WAIT_PERCENT = 20,
    LEAST_EXCESS_PERCENT = 50,
    NAMED_RANKS = 3,
};

/* The delays of one rank, or of all that take turns. */
struct culprit {
    const struct delay *worst;
    uint64_t count, late_ns, wait_ns;
    double own_ns, others_ns; /* weighted by the waits */
};

static void add_delay(struct culprit *culprit, const struct delay *delay) {
    culprit->worst = culprit->worst ?: delay;
    culprit->count += delay->count;
    culprit->late_ns =
        MAX(culprit->late_ns, delay->late_ns); /* one lateness can show at two lines */
    culprit->wait_ns += delay->wait_ns;
    culprit->own_ns += (double)delay->own_ns * (double)delay->wait_ns;
    culprit->others_ns += (double)delay->others_ns * (double)delay->wait_ns;
}

static bool is_well_above(double own_ns, double others_ns) {
    return own_ns >= others_ns * (100 + LEAST_EXCESS_PERCENT) / 100;
}

/* What happens once is mostly the driver's compiler, which runs a little longer on some rank. */
static bool is_work(const struct delay *delay) {
    uint64_t kind = delay->did_more.items[0].activity.kind;
    return !delay->in_mpi && kind != ACTIVITY_PREEMPTED &&
           (delay->count >= LEAST_REPEATS ||
            (kind != ACTIVITY_CALL && kind != ACTIVITY_WAIT &&
             is_well_above((double)delay->own_ns, (double)delay->others_ns)));
}

/* It keeps others waiting, and hardly waits itself, except once, as for the input. */
static bool stands_out(const struct culprit *culprit, const struct rank_summary *rank) {
    return culprit->worst && rank->wait_ns - rank->longest_wait_ns <= culprit->late_ns / 2;
}

static void advise_on(struct advisor *advisor, const struct culprit *culprit, uint64_t saving_ns,
                      const char *text, const char *evidence) {
    const struct delay *worst = culprit->worst;
    if (worst->did_more.count)
        evidence = intern_printf("%s; each time, %s", evidence, excess_text(worst->did_more.items));
    struct finding *finding = advise_at(advisor, worst->place.stack, saving_ns, text, evidence);
    finding->paths = 1;
    if (worst->count >= LEAST_REPEATS) spread_over_iterations(advisor, finding);
}

/* With equal shares, each of the others takes on a part of what it was late by. */
static void advise_on_rank(struct advisor *advisor, const struct job *job,
                           const struct culprit *culprit, uint64_t all_waits_ns) {
    advise_on(advisor, culprit, culprit->late_ns * (job->ranks->len - 1),
              intern_printf("Give rank %" PRId64 " less work: the others wait for it in %s.",
                            culprit->worst->rank, culprit->worst->place.name),
              intern_printf("it was late by %s in all, which caused %s of the ranks' waiting",
                            DURATION(culprit->late_ns), SHARE(culprit->wait_ns, all_waits_ns)));
}

static int by_wait(const void *first, const void *second) {
    const struct culprit *a = first, *b = second;
    return COMPARE(b->wait_ns, a->wait_ns);
}

static void advise_on_turns(struct advisor *advisor, GArray *culprits, struct culprit all,
                            uint64_t all_waits_ns) {
    if (all.count < LEAST_REPEATS ||
        all.wait_ns < scaled(parts_sum_ns(advisor->explanation->run.part_ns),
                             LEAST_MOVING_WAIT_PERCENT, 100) ||
        !is_well_above(all.own_ns, all.others_ns))
        return;
    g_array_sort(culprits, by_wait);
    const struct culprit *most = (const struct culprit *)culprits->data;
    const char *shares = "";
    for (guint i = 0; i < MIN(culprits->len, NAMED_RANKS) && most[i].wait_ns; i++)
        shares =
            intern_printf("%s%s rank %" PRId64 " %s%s", shares, i ? "," : "", most[i].worst->rank,
                          i ? "" : "caused ", SHARE(most[i].wait_ns, all_waits_ns));
    struct delay worst = *most->worst;
    worst.count = all.count;
    all.worst = &worst;
    advise_on(advisor, &all, all.wait_ns,
              intern_printf("Share out each step's work evenly: the slow rank changes, and is "
                            "mostly rank %" PRId64 ".",
                            worst.rank),
              intern_printf("of the ranks' waiting,%s", shares));
}

void advise_rank_imbalance(struct advisor *advisor) {
    const struct job *job = profile_job(advisor->profile);
    if (!job || !job->lanes) return;
    g_autoptr(GArray) culprits = g_array_new(false, true, sizeof(struct culprit));
    struct culprit *by_lane = (struct culprit *)g_array_set_size(culprits, job->ranks->len)->data;
    FOR_EACH (const struct delay, delay, job->delays)
        if (is_work(delay))
            add_delay(&by_lane[job_rank(job, delay->rank) - job_lane(job, 0)], delay);
    uint64_t all_waits_ns = 0;
    FOR_EACH_IN (const struct rank_summary, rank, job->ranks) all_waits_ns += rank->wait_ns;

    struct culprit rest = {0};
    for (guint lane = 0; lane < job->ranks->len; lane++) {
        struct culprit *culprit = &by_lane[lane];
        culprit->late_ns = MAX(culprit->late_ns, culprit->wait_ns / MAX(job->ranks->len - 1, 1));
        if (stands_out(culprit, job_lane(job, lane))) {
            if (matters_alone(advisor, culprit->late_ns * (job->ranks->len - 1)))
                advise_on_rank(advisor, job, culprit, all_waits_ns);
            *culprit = (struct culprit){0};
        }
        rest.count += culprit->count;
        rest.wait_ns += culprit->wait_ns;
        rest.own_ns += culprit->own_ns;
        rest.others_ns += culprit->others_ns;
    }
    advise_on_turns(advisor, culprits, rest, all_waits_ns);
}
