#include "analyzer/ranks/ranks.h"

#include "analyzer/base/each.h"
#include "analyzer/ranks/clocks.h"
#include "analyzer/ranks/passes.h"
#include "analyzer/ranks/steps.h"

#include <inttypes.h>

const struct job *profile_job(const struct profile *profile) {
    const struct job_data *data = profile_result(profile, &ranks_analysis);
    return data ? data->job : NULL;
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

static void count_last_arrivals(const struct job_data *data, struct job *job) {
    const struct rank_trace *first = (struct rank_trace *)data->traces->data;
    FOR_EACH_VALUE (const GArray, barriers, data->barriers) {
        FOR_EACH_IN (const struct barrier, barrier, barriers) {
            const struct rank_trace *last = job_data_trace(data, barrier->last_rank);
            if (barrier->last_site && last)
                g_array_index(job->ranks, struct rank_summary, last - first).last_count++;
        }
    }
}

static void summarise_ranks(const struct job_data *data, struct job *job) {
    FOR_EACH_IN (const struct rank_trace, one, data->traces) {
        struct rank_summary summary = {.rank = one->rank,
                                       .device_ns = one->device_ns,
                                       .mpi_ns = one->mpi_ns,
                                       .barrier_ns = one->barrier_ns,
                                       .estimated = one->estimated};
        g_array_append_val(job->ranks, summary);
        job->trace_bytes += one->trace_bytes;
    }
    count_last_arrivals(data, job);
    clocks_align(data, job);
}

static int by_largest(const void *a, const void *b) {
    return COMPARE(((const struct rank_statistic *)b)->spread.max_ns,
                   ((const struct rank_statistic *)a)->spread.max_ns);
}

static void list_statistics(const GPtrArray *sorted, struct job *job) {
    FOR_EACH (const struct tally, tally, sorted) {
        if (tally->key.kind != TALLY_STATISTIC) break;
        struct rank_statistic statistic = {tally->key.activity, tally->spread};
        g_array_append_val(job->statistics, statistic);
    }
    g_array_sort(job->statistics, by_largest); /* stable */
}

static bool match_barriers(struct job_data *data, const struct options *options, GError **error) {
    if (data->traces->len < 2 || !g_hash_table_size(data->barriers)) return true;
    for (enum pass pass = PASS_ARRIVALS; pass <= PASS_CAUSES; pass++) {
        struct job_data *found =
            options->cluster.run_pass
                ? options->cluster.run_pass(pass, data, options, error)
                : pass_run(pass, data, (struct share){0, data->traces->len}, options, error);
        if (!found) return false;
        job_data_merge(data, found);
    }
    return true;
}

static bool conclude(void *result, struct profile *profile, const struct options *options,
                     GError **error) {
    struct job_data *data = result;
    job_data_sort_traces(data);
    if (!match_barriers(data, options, error)) return false;

    struct job *job = data->job = job_new();
    describe_job(job, profile);
    summarise_ranks(data, job);
    const GPtrArray *sorted = tallies_sort(data->tallies);
    if (job->ranks->len > 1) list_statistics(sorted, job);
    barriers_conclude(data->tallies, sorted, job);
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
    .end = totals_end,
    .merge = job_data_merge,
    .free = job_data_free,
    .save = job_data_save,
    .load = job_data_load,
    .from_document = job_from_document,
    .conclude = conclude,
    .json = job_json,
};

struct rank_summary process_clock(const struct profile *profile, const struct identity *identity) {
    const struct job *job = profile_job(profile);
    const struct rank_summary *summary = job ? job_rank(job, identity->rank) : NULL;
    if (summary) return *summary;
    const struct identity *reference = identity;
    for (unsigned i = 0; i < profile->processes->len; i++) {
        const struct identity *other = &((struct process *)profile->processes->pdata[i])->identity;
        if (i == 0 || other->rank != NO_RANK) reference = other;
        if (other->rank != NO_RANK || !job) break;
    }
    int64_t offset_ns = calendar_offset_ns(identity->start_unix_ns - identity->start_ns,
                                           reference->start_unix_ns - reference->start_ns,
                                           identity->host == reference->host);
    return (struct rank_summary){.rank = identity->rank, .offset_ns = offset_ns};
}
