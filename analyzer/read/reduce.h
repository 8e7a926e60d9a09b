/* From paths to a profile. */
#ifndef CLPROF_ANALYZER_READ_REDUCE_H
#define CLPROF_ANALYZER_READ_REDUCE_H

#include "analyzer/profile/profile.h"
#include "analyzer/read/inputs.h"
#include "analyzer/read/workers.h"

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
