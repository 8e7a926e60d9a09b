#include "analyzer/ranks/ranks.h"

#include "analyzer/base/each.h"
#include "analyzer/graph/align.h"
#include "analyzer/ranks/json.h"
#include "analyzer/ranks/totals.h"
#include "analyzer/ranks/waits.h"

#include <inttypes.h>

const struct job *profile_job(const struct profile *profile) {
    const struct totals *totals = profile_result(profile, &ranks_analysis);
    return totals ? totals->job : NULL;
}

/* Appends "4" or "4-7" to a list of ranks. */
static void append_range(GString *list, int64_t first, int64_t last) {
    if (first > last) return;
    g_string_append_printf(list, "%s%" PRId64, list->len ? "," : "", first);
    if (last > first) g_string_append_printf(list, "-%" PRId64, last);
}

static void describe_job(struct job *job, const struct profile *profile) {
    g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) missing = g_string_new("");
    int64_t expected = 0;
    for (unsigned i = 0; i < profile->processes->len; i++) {
        const struct identity *identity =
            &((struct process *)profile->processes->pdata[i])->identity;
        if (identity->rank == NO_RANK) continue;
        g_hash_table_add(hosts, (void *)identity->host);
        if (!*job->library) job->library = identity->mpi_library;
        job->size = MAX(job->size, identity->size);
        append_range(missing, expected, identity->rank - 1);
        expected = identity->rank + 1;
    }
    append_range(missing, expected, (int64_t)job->size - 1);
    job->host_count = g_hash_table_size(hosts);
    job->missing = intern_text(missing->str);
}

static int by_largest(const void *first, const void *second) {
    const struct rank_statistic *a = first, *b = second;
    return COMPARE(b->spread.max_ns, a->spread.max_ns)
               ?: activity_compare(a->activity, b->activity);
}

static int by_wait(const void *first, const void *second) {
    const struct barrier_site *a = first, *b = second;
    return COMPARE(b->wait.total_ns, a->wait.total_ns)
               ?: strcmp(a->members, b->members) ?: stack_compare(a->stack, b->stack);
}

static void list_tallies(const struct totals *totals, struct job *job) {
    FOR_EACH (const struct tally, tally, totals->tallies) {
        const struct tally_key *key = &tally->key;
        struct barrier_site site = {key->stack, key->members, tally->spread, .last_rank = NO_RANK};
        if (key->members)
            g_array_append_val(job->barriers, site);
        else if (totals->traces->len > 1)
            g_array_append_vals(job->statistics,
                                &(struct rank_statistic){key->activity, tally->spread}, 1);
    }
    g_array_sort(job->statistics, by_largest);
    g_array_sort(job->barriers, by_wait);
}

static int by_rank(const void *a, const void *b) {
    return COMPARE(((const struct rank_trace *)a)->summary.rank,
                   ((const struct rank_trace *)b)->summary.rank);
}

static void match_ranks(struct totals *totals, struct job *job) {
    g_array_sort(totals->traces, by_rank);
    job->lanes = g_ptr_array_new();
    FOR_EACH_IN (const struct rank_trace, one, totals->traces) {
        g_array_append_val(job->ranks, one->summary);
        g_ptr_array_add(job->lanes, one->steps);
        job->trace_bytes += one->trace_bytes;
    }
    job->clocks = g_new(struct clock, job->lanes->len);
    g_autofree bool *is_fitted = g_new(bool, job->lanes->len);
    align_clocks(job->lanes, job->clocks, is_fitted);
    job_find_waits(job);
    for (guint i = 0; i < job->lanes->len; i++) {
        struct rank_summary *summary = job_lane(job, i);
        uint64_t ready_ns = ((const struct steps *)job->lanes->pdata[i])->ready_ns;
        summary->offset_ns = clock_offset_ns(&job->clocks[i], clock_bounded_ns((int64_t)ready_ns));
        summary->clock = !i              ? CLOCK_IS_REFERENCE
                         : !is_fitted[i] ? CLOCK_FROM_CALENDAR
                                         : summary->clock ?: CLOCK_FROM_MESSAGES;
    }
}

static bool conclude(void *result, struct profile *profile,
                     const struct options *options G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    struct totals *totals = result;
    struct job *job = totals->job = job_new();
    describe_job(job, profile);
    list_tallies(totals, job);
    match_ranks(totals, job);
    if (spool_failure())
        profile_warn(profile,
                     "MPI calls stay unmatched, since a temporary file could not be written in %s. "
                     "Set TMPDIR to another folder.",
                     spool_failure());
    if (*job->missing)
        profile_warn(
            profile, "No trace of rank%s %s: the figures cover %u of the job's %" PRIu64 " ranks.",
            strpbrk(job->missing, ",-") ? "s" : "", job->missing, job->ranks->len, job->size);
    return true;
}

const struct analysis ranks_analysis = {
    .name = "ranks",
    .begin = totals_begin,
    .survey = totals_survey,
    .surveyed = totals_surveyed,
    .take = totals_take,
    .end = totals_end,
    .merge = totals_merge,
    .free = totals_free,
    .save = totals_save,
    .load = totals_load,
    .from_document = job_from_document,
    .conclude = conclude,
    .json = job_json,
};

struct clock process_clock(const struct profile *profile, const struct identity *identity) {
    const struct job *job = profile_job(profile);
    const struct rank_summary *summary = job ? job_rank(job, identity->rank) : NULL;
    if (summary && job->clocks) return job->clocks[summary - job_lane(job, 0)];
    const struct identity *reference = identity;
    for (unsigned i = 0; i < profile->processes->len; i++) {
        const struct identity *other = &((struct process *)profile->processes->pdata[i])->identity;
        if (i == 0 || other->rank != NO_RANK) reference = other;
        if (other->rank != NO_RANK || !job) break;
    }
    return clock_with_offset(calendar_offset_ns(identity->start_unix_ns - identity->start_ns,
                                                reference->start_unix_ns - reference->start_ns,
                                                identity->host == reference->host));
}
