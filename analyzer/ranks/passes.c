#include "analyzer/ranks/passes.h"

#include "analyzer/base/error.h"
#include "analyzer/ranks/steps.h"
#include "analyzer/timeline/check.h"
#include "analyzer/trace/open.h"

struct task {
    enum pass pass;
    const struct job_data *known;
    unsigned first;
    const struct options *options;
};

static void *read_one(const void *data, unsigned item, GError **error) {
    const struct task *task = data;
    const struct rank_trace *own =
        &g_array_index(task->known->traces, struct rank_trace, task->first + item);
    if (!own->calls) return job_data_new();
    struct trace *trace = trace_open(own->path, task->options, error);
    if (!trace) return NULL;
    struct job_data *found = NULL;
    if (trace->identity.rank == own->rank) {
        if (own->corrected && task->pass != PASS_ARRIVALS) trace_correct(trace);
        found = job_data_new();
        (task->pass == PASS_ARRIVALS ? arrivals_read : causes_read)(trace, task->known, found);
        job_data_close(found, own->rank);
    } else {
        fail(error, "%s: was replaced while it was being read", own->path);
    }
    trace_close(trace);
    return found;
}

struct job_data *pass_run(enum pass pass, const struct job_data *known, struct share share,
                          const struct options *options, GError **error) {
    struct task task = {pass, known, share.first, options};
    struct work work = {share.end - share.first, options->jobs, read_one, &task, &job_data_merger};
    return workers_run(&work, error);
}
