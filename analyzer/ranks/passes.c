/* Runs a pass over many traces on all cores. */
#include "analyzer/ranks/passes.h"

struct run {
    enum pass pass;
    const struct findings *known;
    unsigned first;
    const struct options *options;
};

static void *read_one(const void *data, unsigned item, GError **error) {
    const struct run *run = data;
    const struct participant *participant =
        &g_array_index(run->known->participants, struct participant, run->first + item);
    if (!participant->visits) return findings_new();
    struct trace *trace = trace_open(participant->path, run->options, error);
    if (!trace) return NULL;
    struct findings *found = NULL;
    if (trace->identity.rank == participant->rank) {
        found = findings_new();
        (run->pass == PASS_ARRIVALS ? arrivals_read : causes_read)(trace, run->known, found);
        findings_close(found, participant->rank);
    } else {
        fail(error, "%s: was replaced while it was being read", participant->path);
    }
    trace_close(trace);
    return found;
}

struct findings *pass_run_share(enum pass pass, const struct findings *known, struct share share,
                                const struct options *options, GError **error) {
    struct run run = {pass, known, share.first, options};
    struct work work = {share.end - share.first, options->jobs, read_one, &run, &findings_merger};
    return workers_run(&work, error);
}

static struct findings *run_here(enum pass pass, const struct findings *known,
                                 const struct options *options, GError **error) {
    return pass_run_share(pass, known, share_of(known->participants->len, 0, 1), options, error);
}

typeof(pass_run) pass_run = run_here;
