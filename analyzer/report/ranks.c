/* The tables of an MPI job's ranks and barriers. */
#include "analyzer/ranks/ranks.h"
#include "analyzer/report/rows.h"

#include <inttypes.h>
#include <math.h>

enum { USUAL_RANKS = 8, USUAL_BARRIERS = 8, USUAL_STATISTICS = 12 };
enum { LARGE_JOB = 256 }; /* ranks */

/* With totals alone, the rank to look at is the one that waits least. */
static int by_blame(const void *first, const void *second) {
    const struct rank_summary *a = first, *b = second;
    return COMPARE(b->caused_ns, a->caused_ns) ?: COMPARE(a->mpi_ns, b->mpi_ns);
}

static bool has_timelines(const struct profile *profile) {
    for (unsigned i = 0; i < profile->processes->len; i++)
        if (((const struct process *)profile->processes->pdata[i])->over_budget_ns) return false;
    return true;
}

struct table *ranks_table(const struct report *report) {
    const struct job *job = profile_job(report->profile);
    if (!job) return NULL;
    const char *detail =
        intern_printf(": %s of %s, on %s host%s (%s)", COUNT(job->ranks->len), COUNT(job->size),
                      COUNT(job->host_count), PLURAL(job->host_count), job->library);
    struct table *table =
        table_new("Ranks", detail,
                  "rank:id|device:time|in MPI:time|waiting:time|waiting caused:time|in "
                  "barriers:time?|came last:count?|clock offset:offset");
    g_autoptr(GArray) ranks = g_array_copy(job->ranks);
    guint shown = table_limit(table, ranks->len, report->options, USUAL_RANKS);
    if (table->left_out) {
        g_array_sort(ranks, by_blame);
        table_note(table,
                   "These are the ranks that cause most waiting, or spend least time in MPI.");
    }
    for (guint i = 0; i < shown; i++) {
        const struct rank_summary *rank = &g_array_index(ranks, struct rank_summary, i);
        ROW(table, NUMBER(rank->rank),
            rank->device_ns ? ESTIMATE_IF(rank->estimated, rank->device_ns) : EMPTY,
            NUMBER(rank->mpi_ns), NONZERO(rank->wait_ns), NONZERO(rank->caused_ns),
            NUMBER_IF(job->barriers->len, rank->barrier_ns), NONZERO(rank->last_count),
            NUMBER_IF(rank->offset_ns && rank->clock != CLOCK_FROM_CALENDAR, rank->offset_ns));
    }
    if (job->ranks->len >= LARGE_JOB && has_timelines(report->profile))
        table_note(table,
                   "These traces take %s. A job this large can keep totals only "
                   "(CLPROF_MAX_SIZE=0), trace some ranks (CLPROF_RANKS), or write to node-local "
                   "storage (CLPROF_OUTPUT).",
                   BYTES(job->trace_bytes));
    return table;
}

static const char *last_rank_text(const struct barrier_site *site) {
    if (site->matched)
        return intern_printf("rank %" PRId64 " (%s)%s", site->last_rank,
                             SHARE(site->last_count, site->matched), site->partial ? " *" : "");
    return site->wait.ranks > 1 ? intern_printf("rank %" PRId64 "?", site->wait.min_rank) : "-";
}

/* The rank that others wait for hardly waits itself. */
static bool may_wait_for_absent(const struct barrier_site *site) {
    return site->partial == site->wait.count && site->wait.min_ns > site->wait.max_ns / 4 * 3;
}

static void note_barriers(struct table *table, const struct report *report,
                          const struct barrier_site *sites, unsigned count) {
    bool partial = false, guessed = false, unmatched = false;
    for (const struct barrier_site *site = sites; site < sites + count; site++) {
        partial |= site->partial != 0;
        guessed |= !site->matched && site->wait.ranks > 1;
        unmatched |= site->matched && site->matched < site->wait.count;
    }
    if (partial) table_note(table, "* Last among the ranks whose timelines hold these barriers.");
    if (guessed)
        table_note(table, "? Waited least in all. Who came last is known only from "
                          "timelines, and these barriers are in none.");
    if (unmatched && !partial)
        table_note(table, "Who came last is known only for the barriers in the timelines.");
    for (const struct barrier_site *site = sites; site < sites + count; site++)
        if (may_wait_for_absent(site) &&
            site->wait.max_ns >= profile_wall_ns(report->profile) / 100)
            table_note(table,
                       "At %s the traced ranks all waited about as long: the late rank may be one "
                       "with no trace.",
                       caller_text(report->profile, site->stack));
}

struct table *barriers_table(const struct report *report) {
    const struct job *job = profile_job(report->profile);
    if (!job || !job->barriers->len) return NULL;
    const struct barrier_site *sites = (const struct barrier_site *)job->barriers->data;
    struct table *table = table_new("Barriers", ": calls and waiting for each rank",
                                    "called at:line|ranks:name|calls:count|mean wait:time|of "
                                    "run:share|max wait:time|came last:word");
    guint shown = table_limit(table, job->barriers->len, report->options, USUAL_BARRIERS);
    for (const struct barrier_site *site = sites; site < sites + shown; site++)
        ROW(table, place_cell(place_of_path(report->profile, site->stack, NULL)),
            TEXT(*site->members ? site->members : "unknown"),
            NUMBER(site->wait.count / MAX(site->wait.ranks, 1)),
            NUMBER(spread_mean_ns(&site->wait)),
            QUOTIENT(spread_mean_ns(&site->wait), profile_wall_ns(report->profile)),
            NUMBER(site->wait.max_ns), TEXT(last_rank_text(site)));
    note_barriers(table, report, sites, shown);
    return table;
}

struct table *over_ranks_table(const struct report *report) {
    const struct job *job = profile_job(report->profile);
    if (!job || !job->statistics->len) return NULL;
    struct table *table = table_new("Over ranks", ": each rank's total; imbalance is max over mean",
                                    "time "
                                    "in:name|ranks:count|count:count|mean:time|min:time|rank:id|"
                                    "max:time|rank:id|imbalance:ratio");
    guint shown = table_limit(table, job->statistics->len, report->options, USUAL_STATISTICS);
    for (guint i = 0; i < shown; i++) {
        const struct rank_statistic *one =
            &g_array_index(job->statistics, struct rank_statistic, i);
        const struct spread *spread = &one->spread;
        bool estimated = spread->estimated;
        ROW(table, TEXT(activity_text(one->activity)), NUMBER(spread->ranks), NUMBER(spread->count),
            ESTIMATE_IF(estimated, spread_mean_ns(spread)), ESTIMATE_IF(estimated, spread->min_ns),
            NUMBER(spread->min_rank), ESTIMATE_IF(estimated, spread->max_ns),
            NUMBER(spread->max_rank), QUOTIENT(1e9 * spread_imbalance(spread), 1e9));
    }
    return table;
}
