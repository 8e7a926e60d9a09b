/* The sections of the text report on ranks and barriers. */
#include "analyzer/text/text.h"
#include "analyzer/ranks/passes.h"

#include <inttypes.h>
#include <math.h>

enum { USUAL_RANKS = 8, USUAL_BARRIERS = 8, USUAL_CAUSES = 3, USUAL_STATISTICS = 12 };
enum { LARGE_JOB = 256 }; /* ranks */

const char *activity_text(const struct activity *activity) {
    static const char *const prefixes[ACTIVITY_KIND_COUNT] = {
        [ACTIVITY_KERNEL] = "kernel ", [ACTIVITY_TRANSFER] = "transfer ",
        [ACTIVITY_REGION] = "region ", [ACTIVITY_CALL] = "",
        [ACTIVITY_WAIT] = "",          [ACTIVITY_HOST] = "its own code on the host",
    };
    return intern_printf("%s%s", prefixes[activity->kind], activity->name);
}

const char *excess_text(const struct excess *excess) {
    g_autoptr(GString) text = g_string_new(activity_text(excess->activity));
    g_string_append_printf(
        text, ": %s against %s", estimate_text(excess->own_ns, excess->estimated).text,
        excess->others_ns ? estimate_text(excess->others_ns, excess->estimated).text : "none");
    if (excess->others_count > 0 && excess->own_count > excess->others_count * 1.1)
        g_string_append_printf(text, ", %g times against %g", round(excess->own_count * 10) / 10,
                               round(excess->others_count * 10) / 10);
    return intern_text(text->str);
}

static const struct job *job_of(const void *result) {
    return ((const struct findings *)result)->job;
}

/* In a job that waits, the rank to look at is the one that waits least. */
static int by_least_waiting(const void *first, const void *second) {
    const struct rank_summary *a = first, *b = second;
    return COMPARE(a->mpi_ns, b->mpi_ns);
}

static void print_rank_table(const struct report *report, const struct job *job) {
    g_autoptr(GArray) ranks = g_array_copy(job->ranks);
    unsigned shown = MIN(ranks->len, options_row_limit(report->options, USUAL_RANKS));
    if (shown < ranks->len) {
        g_array_sort(ranks, by_least_waiting);
        text_line(report->out, "  The ranks that spend least time in MPI:");
    }
    struct table *table = table_new("rank|device|in MPI|in barriers|came last|clock offset");
    for (unsigned i = 0; i < shown; i++) {
        const struct rank_summary *rank = &g_array_index(ranks, struct rank_summary, i);
        table_cellf(table, "%" PRId64, rank->rank);
        table_cell(table,
                   rank->device_ns ? estimate_text(rank->device_ns, rank->estimated).text : "");
        table_cell(table, DURATION(rank->mpi_ns));
        table_cell(table, job->barriers->len ? DURATION(rank->barrier_ns) : "");
        table_cell(table, rank->last_count ? COUNT(rank->last_count) : "");
        uint64_t offset_ns = rank->offset_ns;
        if (offset_ns && rank->clock == CLOCK_FROM_BARRIERS)
            table_cellf(table, "%c%s", rank->offset_ns < 0 ? '-' : '+',
                        DURATION(rank->offset_ns < 0 ? 0 - offset_ns : offset_ns));
        table_end_row(table);
    }
    table_print(table, report->out, ranks->len - shown);
}

static bool has_timelines(const struct profile *profile) {
    for (unsigned i = 0; i < profile->processes->len; i++)
        if (((const struct process *)profile->processes->pdata[i])->over_budget_ns) return false;
    return true;
}

static void print_ranks(const struct report *report, const void *result) {
    const struct job *job = job_of(result);
    text_heading(report->out, "RANKS: %s of %s, on %s host%s (%s)", COUNT(job->ranks->len),
                 COUNT(job->size), COUNT(job->host_count), PLURAL(job->host_count), job->library);
    print_rank_table(report, job);
    if (job->ranks->len >= LARGE_JOB && has_timelines(report->profile))
        text_line(report->out,
                  "  These traces take %s. A job this large can keep totals only "
                  "(CLPROF_MAX_SIZE=0), trace some ranks (CLPROF_RANKS), or write to node-local "
                  "storage (CLPROF_OUTPUT).",
                  BYTES(job->trace_bytes));
}

static void last_rank_cell(struct table *table, const struct barrier_site *site) {
    if (site->matched)
        table_cellf(table, "rank %" PRId64 " (%s)%s", site->last_rank,
                    SHARE(site->last_count, site->matched), site->partial ? " *" : "");
    else if (site->wait.ranks > 1)
        table_cellf(table, "rank %" PRId64 "?", site->wait.min_rank);
    else
        table_cell(table, "-");
}

/* The rank that others wait for hardly waits itself. */
static bool may_wait_for_absent(const struct barrier_site *site) {
    return site->partial == site->wait.count && site->wait.min_ns > site->wait.max_ns / 4 * 3;
}

static void print_cause(FILE *out, const struct barrier_site *site) {
    if (may_wait_for_absent(site))
        text_line(out,
                  "  At %s the traced ranks all waited about as long: the late rank may be one "
                  "with no trace.",
                  stack_text(site->stack));
    if (!site->excess_count) return;
    text_line(out, "  Before %s, rank %" PRId64 " took longer than the others, per barrier:",
              stack_text(site->stack), site->last_rank);
    for (unsigned i = 0; i < site->excess_count; i++)
        text_line(out, "    %s", excess_text(&site->excesses[i]));
}

static void print_barrier_notes(const struct report *report, const struct barrier_site *sites,
                                unsigned count) {
    bool partial = false, guessed = false, unmatched = false;
    for (const struct barrier_site *site = sites; site < sites + count; site++) {
        partial |= site->partial != 0;
        guessed |= !site->matched && site->wait.ranks > 1;
        unmatched |= site->matched && site->matched < site->wait.count;
    }
    if (partial)
        text_line(report->out, "  * Last among the ranks whose timelines hold these barriers.");
    if (guessed)
        text_line(report->out, "  ? Waited least in all. Who came last is known only from "
                               "timelines, and these barriers are in none.");
    if (unmatched && !partial)
        text_line(report->out, "  Who came last is known only for the barriers in the timelines.");
    unsigned causes = options_row_limit(report->options, USUAL_CAUSES);
    uint64_t trifle_ns = report->options->all ? 0 : profile_wall_ns(report->profile) / 100;
    for (const struct barrier_site *site = sites; site < sites + count && causes; site++) {
        if (site->wait.max_ns < trifle_ns || !(site->excess_count || may_wait_for_absent(site)))
            continue;
        print_cause(report->out, site);
        causes--;
    }
}

static void print_barriers(const struct report *report, const void *result) {
    const struct job *job = job_of(result);
    if (!job->barriers->len) return;
    const struct barrier_site *sites = (const struct barrier_site *)job->barriers->data;
    unsigned shown = MIN(job->barriers->len, options_row_limit(report->options, USUAL_BARRIERS));
    text_heading(report->out, "BARRIERS: calls and waiting for each rank");
    struct table *table = table_new("<called at|<ranks|calls|mean wait|of run|max wait|<came last");
    for (const struct barrier_site *site = sites; site < sites + shown; site++) {
        table_cell(table, stack_text(site->stack));
        table_cell(table, *site->members ? site->members : "unknown");
        table_cell(table, COUNT(site->wait.count / MAX(site->wait.ranks, 1)));
        table_cell(table, DURATION(spread_mean_ns(&site->wait)));
        table_cell(table, SHARE(spread_mean_ns(&site->wait), profile_wall_ns(report->profile)));
        table_cell(table, DURATION(site->wait.max_ns));
        last_rank_cell(table, site);
    }
    table_print(table, report->out, job->barriers->len - shown);
    print_barrier_notes(report, sites, shown);
}

static void print_statistics(const struct report *report, const void *result) {
    const GArray *statistics = job_of(result)->statistics;
    if (!statistics->len) return;
    unsigned shown = MIN(statistics->len, options_row_limit(report->options, USUAL_STATISTICS));
    text_heading(report->out, "OVER RANKS: each rank's total; imbalance is max over mean");
    struct table *table = table_new("<|ranks|count|mean|min|rank|max|rank|imbalance");
    for (unsigned i = 0; i < shown; i++) {
        const struct rank_statistic *one = &g_array_index(statistics, struct rank_statistic, i);
        const struct spread *spread = &one->spread;
        table_cell(table, activity_text(one->activity));
        table_cell(table, COUNT(spread->ranks));
        table_cell(table, COUNT(spread->count));
        table_cell(table, estimate_text(spread_mean_ns(spread), spread->estimated).text);
        table_cell(table, estimate_text(spread->min_ns, spread->estimated).text);
        table_cellf(table, "%" PRId64, spread->min_rank);
        table_cell(table, estimate_text(spread->max_ns, spread->estimated).text);
        table_cellf(table, "%" PRId64, spread->max_rank);
        table_cellf(table, "%.2f", spread_imbalance(spread));
    }
    table_print(table, report->out, statistics->len - shown);
}

const struct section job_sections[] = {
    {SECTION_RANKS, print_ranks},
    {SECTION_RANKS + 10, print_barriers},
    {SECTION_RANKS + 20, print_statistics},
    {0},
};
