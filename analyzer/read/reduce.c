#include "analyzer/read/reduce.h"

#include "analyzer/advice/advice.h"
#include "analyzer/base/error.h"
#include "analyzer/explain/explain.h"
#include "analyzer/host/host.h"
#include "analyzer/json/load.h"
#include "analyzer/json/read.h"
#include "analyzer/path/path.h"
#include "analyzer/profile/labels.h"
#include "analyzer/profile/reducer.h"
#include "analyzer/ranks/ranks.h"
#include "analyzer/read/inputs.h"
#include "analyzer/read/progress.h"
#include "analyzer/read/select.h"
#include "analyzer/regions/regions.h"
#include "analyzer/timeline/check.h"
#include "analyzer/trace/open.h"

const struct analysis *const analyses[MAX_ANALYSES + 1] = {&regions_analysis, &ranks_analysis,
                                                           &explain_analysis, &host_analysis,
                                                           &path_analysis,    &advice_analysis};

/* Those who take the events of one pass. The list ends with one that is all zero. */
struct listener {
    survey_function *take;
    void *data;
};

static void tell(void *listeners, const struct event *event) {
    for (const struct listener *at = listeners; at->take; at++) at->take(at->data, event);
}

/* Unless the trace has its corrections, this checks the stamps too, and gives NULL if it needs any.
 */
static struct profile *reduce_trace(struct trace *trace, bool corrected) {
    struct reducer *reducer = reducer_new(trace);
    struct stamp_check *check = corrected ? NULL : stamp_check_new(trace);
    struct listener first[MAX_ANALYSES + 3] = {{reducer_take, reducer}},
                                         second[MAX_ANALYSES + 1] = {0};
    void *scans[MAX_ANALYSES] = {0};
    size_t firsts = 1, seconds = 0;
    if (check) first[firsts++] = (struct listener){stamp_check_take, check};
    for (size_t i = 0; analyses[i]; i++) {
        const struct analysis *analysis = analyses[i];
        if (!analysis->begin || !(scans[i] = analysis->begin(trace))) continue;
        if (analysis->survey) first[firsts++] = (struct listener){analysis->survey, scans[i]};
        if (analysis->take) second[seconds++] = (struct listener){analysis->take, scans[i]};
    }
    struct timeline *timeline = timeline_open(trace, BY_START, tell, first);
    bool in_vain = check && stamp_check_finish(check);
    struct profile *profile = reducer_finish(reducer, timeline_skipped(timeline));
    for (size_t i = 0; analyses[i]; i++)
        if (scans[i] && analyses[i]->surveyed) analyses[i]->surveyed(scans[i], profile);
    for (const struct event *event; !in_vain && (event = timeline_next(timeline));)
        tell(second, event);
    timeline_close(timeline);
    for (size_t i = 0; analyses[i]; i++)
        if (scans[i])
            profile->results[i] = (struct result){analyses[i], analyses[i]->end(scans[i], profile)};
    if (in_vain) g_clear_pointer(&profile, profile_free);
    return profile;
}

static void *empty_profile(void) {
    return profile_new();
}

static void merge_profiles(void *into, void *from) {
    profile_merge(into, from);
}

static void free_profile(void *profile) {
    profile_free(profile);
}

static const struct merger profile_merger = {empty_profile, merge_profiles, free_profile};

struct files {
    const GPtrArray *paths;
    const struct options *options;
};

static void *reduce_file(const void *data, unsigned item, GError **error) {
    const struct files *files = data;
    const char *path = files->paths->pdata[item];
    if (input_is_json(path)) {
        json_auto_t *document = document_read(path, error);
        return document ? profile_from_document(document, path, files->options, error) : NULL;
    }
    struct trace *trace = trace_open(path, files->options, error);
    if (!trace) return NULL;
    struct profile *profile = reduce_trace(trace, false);
    if (!profile) {
        trace_correct(trace);
        profile = reduce_trace(trace, true);
    }
    trace_close(trace);
    return profile;
}

struct profile *reduce_files(const GPtrArray *paths, const struct options *options,
                             GError **error) {
    struct files files = {paths, options};
    struct work work = {paths->len, options->jobs, reduce_file, &files, &profile_merger};
    struct progress *progress = progress_start(paths);
    struct profile *profile = workers_run(&work, error);
    progress_stop(progress);
    return profile;
}

static bool conclude(struct profile *profile, const struct options *options, GError **error) {
    for (size_t i = 0; analyses[i]; i++) {
        const struct analysis *analysis = analyses[i];
        profile->results[i].analysis = analysis;
        void **result = &profile->results[i].data;
        if (profile->document && analysis->from_document)
            *result = analysis->from_document(profile->document, profile);
        else if (analysis->derive)
            *result = analysis->derive(profile);
        else if (*result && analysis->conclude &&
                 !analysis->conclude(*result, profile, options, error))
            return false;
    }
    return true;
}

struct profile *profile_read(char *const *paths, const struct options *options, GError **error) {
    g_autoptr(GPtrArray) files = inputs_expand(paths, error);
    if (!files) return NULL;
    struct options unfiltered = *options;
    unfiltered.filters = (struct filters){0};
    struct profile *whole =
        options_filtered(options) ? profile_read(paths, &unfiltered, error) : NULL;
    if (options_filtered(options) && !whole) return NULL;
    struct profile *early = profile_new();
    select_traces(files, early);
    struct profile *profile = (options->cluster.reduce ?: reduce_files)(files, options, error);
    if (!profile) {
        profile_free(early);
        profile_free(whole);
        return NULL;
    }
    profile_merge(profile, early);
    profile->whole = whole;
    if (files->len > 1 || options_filtered(options) || options->hidden)
        g_clear_pointer(&profile->document, json_decref);
    if ((options->iteration || options->changes) && profile->from_json) {
        fail(error, "%s needs traces: a JSON profile holds only totals",
             options->changes ? "--what-if" : "--iteration");
        profile_free(profile);
        return NULL;
    }
    profile_sort(profile);
    profile_label(profile, options->filters.labelled);
    if (!conclude(profile, options, error)) g_clear_pointer(&profile, profile_free);
    return profile;
}
