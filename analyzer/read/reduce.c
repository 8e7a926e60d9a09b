/* Reduces each file to a profile, and takes the merged one to its conclusion. */
#include "analyzer/read/reduce.h"

#include "analyzer/extension.h"
#include "analyzer/json/json.h"
#include "analyzer/read/progress.h"

static void *empty_profile(void) {
    return profile_new();
}

static void merge_profiles(void *into, void *from) {
    profile_merge(into, from);
}

static void free_profile(void *profile) {
    profile_free(profile);
}

const struct merger profile_merger = {empty_profile, merge_profiles, free_profile};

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
    struct profile *profile = reduce_trace(trace);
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
    const struct analysis *const *analyses = all_analyses();
    for (size_t i = 0; analyses[i]; i++) {
        const struct analysis *analysis = analyses[i];
        void **result = &profile->results[i];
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

/* Among fewer namesakes, a kernel would get another label than the one that was asked for. */
static void keep_label(void *kernel, void *label, void *profile) {
    g_hash_table_insert(((struct profile *)profile)->labels, kernel, label);
}

struct profile *profile_read(char *const *paths, const struct options *options,
                             reduce_function *reduce, GError **error) {
    g_autoptr(GPtrArray) files = inputs_expand(paths, error);
    if (!files) return NULL;
    struct profile *early = profile_new();
    for (const struct analysis *const *analysis = all_analyses(); *analysis; analysis++)
        if ((*analysis)->select) (*analysis)->select(files, early);
    struct profile *profile = (reduce ?: reduce_files)(files, options, error);
    if (!profile) {
        profile_free(early);
        return NULL;
    }
    profile_merge(profile, early);
    if (files->len > 1 || options_filtered(options) || options->hidden)
        g_clear_pointer(&profile->document, json_decref);
    profile_sort(profile);
    if (options->filters.labelled)
        g_hash_table_foreach(options->filters.labelled, keep_label, profile);
    if (!conclude(profile, options, error)) g_clear_pointer(&profile, profile_free);
    return profile;
}
