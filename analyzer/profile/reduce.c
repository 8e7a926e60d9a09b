/* Shares files out among threads, and takes the merged profile to its conclusion. */
#include "analyzer/profile/reduce.h"

#include "analyzer/extension.h"
#include "analyzer/json/json.h"
#include "analyzer/profile/progress.h"

#include <sched.h>
#include <stdatomic.h>

struct job {
    const GPtrArray *paths;
    const struct options *options;
    atomic_uint next;
    atomic_bool failed;
};

struct worker {
    struct job *job;
    GThread *thread;
    struct profile *profile;
    GError *error;
    guint file; /* the last one taken */
};

static struct profile *reduce_file(const char *path, const struct options *options,
                                   GError **error) {
    if (input_is_json(path)) {
        json_auto_t *document = document_read(path, error);
        return document ? profile_from_document(document, path, options, error) : NULL;
    }
    struct trace *trace = trace_open(path, options, error);
    if (!trace) return NULL;
    struct profile *profile = reduce_trace(trace);
    trace_close(trace);
    return profile;
}

static void *work(void *data) {
    struct worker *worker = data;
    struct job *job = worker->job;
    while (!job->failed && (worker->file = job->next++) < job->paths->len) {
        struct profile *profile =
            reduce_file(job->paths->pdata[worker->file], job->options, &worker->error);
        if (!profile)
            job->failed = true;
        else if (!worker->profile)
            worker->profile = profile;
        else
            profile_merge(worker->profile, profile);
    }
    return NULL;
}

/* g_get_num_processors() ignores the affinity that a batch system sets. */
unsigned core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores)
                                                           : g_get_num_processors();
}

struct profile *reduce_files(const GPtrArray *paths, const struct options *options,
                             GError **error) {
    struct job job = {.paths = paths, .options = options};
    unsigned count = MAX(1, MIN(options->jobs ?: core_count(), paths->len));
    struct worker *workers = g_new0(struct worker, count);
    struct progress *progress = progress_start(paths);
    for (unsigned i = 0; i < count; i++) {
        workers[i].job = &job;
        if (i) workers[i].thread = g_thread_try_new("reduce", work, &workers[i], NULL);
    }
    work(&workers[0]);

    struct profile *merged = NULL;
    struct worker *failed = NULL; /* at the first bad file, whatever the timing */
    for (struct worker *worker = workers; worker < workers + count; worker++) {
        if (worker->thread) g_thread_join(worker->thread);
        if (worker->error && (!failed || worker->file < failed->file)) failed = worker;
        if (merged && worker->profile) profile_merge(merged, worker->profile);
        if (!merged) merged = worker->profile;
    }
    progress_stop(progress);
    if (failed) g_propagate_error(error, g_steal_pointer(&failed->error));
    for (unsigned i = 0; i < count; i++) g_clear_error(&workers[i].error);
    g_free(workers);
    if (!job.failed) return merged ?: profile_new();
    profile_free(merged);
    return NULL;
}

static bool conclude(struct profile *profile, const struct options *options, GError **error) {
    const struct analysis *const *analyses = all_analyses();
    for (size_t i = 0; analyses[i]; i++) {
        const struct analysis *analysis = analyses[i];
        void **result = &profile->results[i];
        if (profile->document && analysis->from_document)
            *result = analysis->from_document(profile->document, profile);
        else if (*result && analysis->conclude &&
                 !analysis->conclude(*result, profile, options, error))
            return false;
    }
    return true;
}

struct profile *profile_read(char *const *paths, const struct options *options,
                             reduce_function *reduce, GError **error) {
    g_autoptr(GPtrArray) files = inputs_expand(paths, error);
    if (!files) return NULL;
    struct profile *early = profile_new(), *profile = NULL;
    bool usable = true;
    for (const struct analysis *const *analysis = all_analyses(); usable && *analysis; analysis++)
        usable = !(*analysis)->select || (*analysis)->select(files, early, error);
    if (usable) profile = (reduce ?: reduce_files)(files, options, error);
    if (!profile) {
        profile_free(early);
        return NULL;
    }
    profile_merge(profile, early);
    if (files->len > 1 || options_filtered(options) || options->hidden)
        g_clear_pointer(&profile->document, json_decref);
    profile_sort(profile);
    if (!conclude(profile, options, error)) g_clear_pointer(&profile, profile_free);
    return profile;
}
