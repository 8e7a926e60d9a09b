#include "analyzer/ranks/job.h"

#include "analyzer/base/units.h"

#include <math.h>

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

struct job *job_new(void) {
    struct job *job = g_new0(struct job, 1);
    job->library = job->missing = "";
    job->ranks = g_array_new(false, false, sizeof(struct rank_summary));
    job->statistics = g_array_new(false, false, sizeof(struct rank_statistic));
    job->barriers = g_array_new(false, false, sizeof(struct barrier_site));
    job->flows = g_array_new(false, false, sizeof(struct flow));
    job->sites = g_ptr_array_new_with_free_func(g_free);
    job->delays = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < BLAME_KINDS; i++) job->blames[i] = g_ptr_array_new_with_free_func(g_free);
    return job;
}

void job_free(struct job *job) {
    g_array_unref(job->ranks);
    g_array_unref(job->statistics);
    g_array_unref(job->barriers);
    g_array_unref(job->flows);
    g_ptr_array_unref(job->sites);
    g_ptr_array_unref(job->delays);
    for (int i = 0; i < BLAME_KINDS; i++) g_ptr_array_unref(job->blames[i]);
    if (job->lanes) g_ptr_array_unref(job->lanes);
    g_free(job->clocks);
    g_free(job);
}

static int by_rank(const void *a, const void *b) {
    return COMPARE(((const struct rank_summary *)a)->rank, ((const struct rank_summary *)b)->rank);
}

struct rank_summary *job_rank(const struct job *job, int64_t rank) {
    guint lane;
    return g_array_binary_search(job->ranks, &(struct rank_summary){.rank = rank}, by_rank, &lane)
               ? job_lane(job, lane)
               : NULL;
}
