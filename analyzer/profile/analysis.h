/* An analysis turns each trace into a result, and merges results. It is a row in read/reduce.c. */
#pragma once

#include "analyzer/timeline/timeline.h"

#include <jansson.h>

struct catalog;
struct profile;

/* Every member but `name` and `free` may be NULL. Traces are read on several threads at once, so
 * keep no state outside scans and results. */
struct analysis {
    const char *name;

    /* The state for one trace, or NULL to have nothing to do with it. */
    void *(*begin)(const struct trace *trace);
    /* The timeline's first pass, in the order of the file; then `surveyed`. */
    survey_function *survey;
    void (*surveyed)(void *scan, const struct profile *profile);
    /* The timeline, BY_START. Both passes have every event, whether it passes the filters or not.
     */
    void (*take)(void *scan, const struct event *event);
    /* Frees the scan and gives its result, or NULL. `profile` is of this trace alone. */
    void *(*end)(void *scan, struct profile *profile);

    /* Associative and commutative. Frees `from`. Neither is NULL. */
    void (*merge)(void *into, void *from);
    void (*free)(void *result);
    /* A result that is not yet concluded, for another process of the same program. */
    json_t *(*save)(const void *result, struct catalog *catalog);
    void *(*load)(const json_t *saved, const struct catalog *catalog);

    /* Exactly one of these three gives the final result, when all is merged and sorted. The first
     * reads this analysis's keys in a stored JSON profile, which may hold anything, when that is
     * the only input and nothing is filtered. It may return NULL. */
    void *(*from_document)(const json_t *document, const struct profile *profile);
    /* For an analysis that reads no trace: its result from those before it, or NULL. */
    void *(*derive)(const struct profile *profile);
    /* Completes a result. It may warn, and read the traces again. */
    bool (*conclude)(void *result, struct profile *profile, const struct options *options,
                     GError **error);

    /* Adds the final result's keys to the JSON document. */
    void (*json)(const void *result, const struct profile *profile, json_t *document);
};
