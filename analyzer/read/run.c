#include "analyzer/read/run.h"

#include "analyzer/json/document.h"
#include "analyzer/profile/labels.h"
#include "analyzer/read/inputs.h"
#include "analyzer/read/reduce.h"

static bool names_a_label(char *const *patterns) {
    for (; patterns && *patterns; patterns++)
        if (strchr(*patterns, '[')) return true;
    return false;
}

/* A label depends on all the kernel's namesakes in all traces, so it takes a reading of its own:
 * that of the same command without --kernel and --buffer. */
static GHashTable *labelled_kernels(char *const *paths, const struct options *options,
                                    GError **error) {
    struct options wider = *options;
    wider.filters.kernels = wider.filters.buffers = NULL;
    struct profile *profile = profile_read(paths, &wider, error);
    if (!profile) return NULL;
    GHashTable *labelled = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < profile->rows->len; i++) {
        const struct kernel *kernel = ((const struct row *)profile->rows->pdata[i])->site->kernel;
        const char *label = kernel ? kernel_label(profile, kernel) : NULL;
        if (patterns_match(options->filters.kernels, label))
            g_hash_table_insert(labelled, (void *)kernel, (void *)label);
    }
    profile_free(profile);
    return labelled;
}

struct profile *run_read(char *const *paths, struct options *options, GError **error) {
    struct filters *filters = &options->filters;
    if (names_a_label(filters->kernels)) {
        /* Other processes have only the command line, and not these kernels. */
        options->cluster = (struct cluster){0};
        filters->labelled = labelled_kernels(paths, options, error);
        if (!filters->labelled) return NULL;
    }
    struct profile *profile = profile_read(paths, options, error);
    if (!profile) return NULL;
    inputs_warn_of_empty(paths, profile);
    return profile;
}

json_t *run_document(char *const *paths, const struct options *options, GError **error) {
    struct options own = *options;
    own.cluster = (struct cluster){0};
    struct profile *profile = run_read(paths, &own, error);
    json_t *document = profile ? profile_document(profile, options) : NULL;
    profile_free(profile);
    g_clear_pointer(&own.filters.labelled, g_hash_table_unref);
    return document;
}
