/* From paths to a profile. */
#ifndef CLPROF_ANALYZER_PROFILE_REDUCE_H
#define CLPROF_ANALYZER_PROFILE_REDUCE_H

#include "analyzer/profile/profile.h"
#include "analyzer/profile/workers.h"

/* The files that these NULL-ended paths stand for, as owned strings in a stable order: a folder
 * gives the traces directly in it, without *.old. NULL with an error if a folder has none. */
GPtrArray *inputs_expand(char *const *paths, GError **error);

/* The traces directly in a folder, sorted; perhaps none. NULL if it cannot be read. */
GPtrArray *inputs_in_folder(const char *folder, GError **error);

/* Whether the file starts like a trace, or like a JSON object. */
bool input_is_trace(const char *path);
bool input_is_json(const char *path);

extern const struct merger profile_merger;

/* One trace's profile, with the results of all analyses, sorted but not concluded. */
struct profile *reduce_trace(const struct trace *trace);

/* The merged profile of traces and JSON profiles, reduced on all cores; not sorted or concluded.
 * No files give an empty profile. */
struct profile *reduce_files(const GPtrArray *paths, const struct options *options, GError **error);

typedef struct profile *reduce_function(const GPtrArray *paths, const struct options *options,
                                        GError **error);

/* All steps: expand, let analyses select, `reduce` (NULL: reduce_files), sort, conclude. */
struct profile *profile_read(char *const *paths, const struct options *options,
                             reduce_function *reduce, GError **error);

#endif
