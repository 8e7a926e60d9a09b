/* Puts the passes together, and concludes. */
#include "analyzer/ranks/passes.h"

#include <inttypes.h>

const struct activity *activity_of(enum activity_kind kind, const char *name) {
    return INTERN(struct activity, intern_text(name), kind);
}

const char *activity_kind_name(enum activity_kind kind) {
    static const char *const names[] = {
#define X(kind, name) name,
        ACTIVITY_KINDS(X)
#undef X
    };
    return names[kind];
}

const struct job *profile_job(const struct profile *profile) {
    const struct findings *findings = profile_result(profile, &ranks_analysis);
    return findings ? findings->job : NULL;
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

static void count_last_arrivals(const struct findings *findings, struct job *job) {
    const struct participant *first = (struct participant *)findings->participants->data;
    GHashTableIter each;
    g_hash_table_iter_init(&each, findings->meetings);
    for (GArray *meetings; g_hash_table_iter_next(&each, NULL, (void **)&meetings);) {
        for (unsigned i = 0; i < meetings->len; i++) {
            const struct meeting *meeting = &g_array_index(meetings, struct meeting, i);
            const struct participant *last = findings_participant(findings, meeting->last_rank);
            if (meeting->last_site && last)
                g_array_index(job->ranks, struct rank_summary, last - first).last_count++;
        }
    }
}

static void summarise_ranks(const struct findings *findings, struct job *job) {
    for (unsigned i = 0; i < findings->participants->len; i++) {
        const struct participant *one =
            &g_array_index(findings->participants, struct participant, i);
        struct rank_summary summary = {.rank = one->rank,
                                       .device_ns = one->device_ns,
                                       .mpi_ns = one->mpi_ns,
                                       .barrier_ns = one->barrier_ns,
                                       .estimated = one->estimated};
        g_array_append_val(job->ranks, summary);
        job->trace_bytes += one->trace_bytes;
    }
    count_last_arrivals(findings, job);
    clocks_align(findings, job);
}

static int by_largest(const void *a, const void *b) {
    return COMPARE(((const struct rank_statistic *)b)->spread.max_ns,
                   ((const struct rank_statistic *)a)->spread.max_ns);
}

static void list_statistics(const GPtrArray *sorted, struct job *job) {
    for (unsigned i = 0; i < sorted->len; i++) {
        const struct tally *tally = sorted->pdata[i];
        if (tally->key.kind != TALLY_STATISTIC) break;
        struct rank_statistic statistic = {tally->key.activity, tally->spread};
        g_array_append_val(job->statistics, statistic);
    }
    g_array_sort(job->statistics, by_largest); /* stable */
}

static bool match_barriers(struct findings *findings, const struct options *options,
                           GError **error) {
    if (findings->participants->len < 2 || !g_hash_table_size(findings->meetings)) return true;
    for (enum pass pass = PASS_ARRIVALS; pass <= PASS_CAUSES; pass++) {
        struct findings *found = pass_run(pass, findings, options, error);
        if (!found) return false;
        findings_merge(findings, found);
    }
    return true;
}

static bool conclude(void *result, struct profile *profile, const struct options *options,
                     GError **error) {
    struct findings *findings = result;
    if (findings->job) return true; /* from a stored profile */
    findings_sort_participants(findings);
    if (!match_barriers(findings, options, error)) return false;

    struct job *job = findings->job = job_new();
    describe_job(job, profile);
    summarise_ranks(findings, job);
    g_autoptr(GPtrArray) sorted = tallies_sorted(findings->tallies);
    if (job->ranks->len > 1) list_statistics(sorted, job);
    barriers_conclude(findings->tallies, sorted, job);
    if (*job->missing)
        profile_warn(
            profile, "No trace of rank%s %s: the figures cover %u of the job's %" PRIu64 " ranks.",
            strpbrk(job->missing, ",-") ? "s" : "", job->missing, job->ranks->len, job->size);
    return true;
}

const struct analysis ranks_analysis = {
    .name = "ranks",
    .select = select_traces,
    .begin = totals_begin,
    .take = totals_take,
    .end = totals_end,
    .merge = findings_merge,
    .free = findings_free,
    .save = findings_save,
    .load = findings_load,
    .from_document = job_from_document,
    .conclude = conclude,
    .sections = job_sections,
    .json = job_json,
};
