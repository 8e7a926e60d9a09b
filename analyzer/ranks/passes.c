/* Runs a pass over many traces on all cores. */
#include "analyzer/ranks/passes.h"

#include "analyzer/profile/reduce.h"

struct run {
    enum pass pass;
    const struct findings *known;
    const struct options *options;
    GMutex lock; /* guards the rest */
    struct findings *found;
    GError *error;
    int64_t failed_rank; /* the lowest, so that the message does not depend on timing */
};

static void read_one(void *item, void *data) {
    const struct participant *participant = item;
    struct run *run = data;
    GError *error = NULL;
    struct findings *found = findings_new();
    struct trace *trace = trace_open(participant->path, run->options, &error);
    if (trace && trace->identity.rank != participant->rank)
        fail(&error, "%s: was replaced while it was being read", participant->path);
    else if (trace)
        (run->pass == PASS_ARRIVALS ? arrivals_read : causes_read)(trace, run->known, found);
    if (trace) trace_close(trace);
    findings_close(found, participant->rank);

    g_mutex_lock(&run->lock);
    findings_merge(run->found, found);
    if (error && (!run->error || participant->rank < run->failed_rank)) {
        g_clear_error(&run->error);
        run->error = g_steal_pointer(&error);
        run->failed_rank = participant->rank;
    }
    g_mutex_unlock(&run->lock);
    g_clear_error(&error);
}

struct findings *pass_run_share(enum pass pass, const struct findings *known, struct share share,
                                const struct options *options, GError **error) {
    struct run run = {.pass = pass, .known = known, .options = options, .found = findings_new()};
    g_mutex_init(&run.lock);
    unsigned jobs = MIN(options->jobs ?: core_count(), known->participants->len);
    GThreadPool *pool = g_thread_pool_new(read_one, &run, (int)MAX(jobs, 1), false, NULL);
    for (unsigned i = share.first; i < share.end; i++) {
        struct participant *one = &g_array_index(known->participants, struct participant, i);
        if (one->visits) g_thread_pool_push(pool, one, NULL);
    }
    g_thread_pool_free(pool, false, true);
    g_mutex_clear(&run.lock);
    if (!run.error) return run.found;
    g_propagate_error(error, run.error);
    findings_free(run.found);
    return NULL;
}

static struct findings *run_here(enum pass pass, const struct findings *known,
                                 const struct options *options, GError **error) {
    return pass_run_share(pass, known, share_of(known->participants->len, 0, 1), options, error);
}

typeof(pass_run) pass_run = run_here;
