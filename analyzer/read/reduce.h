/* From paths to a profile. */
#pragma once

#include "analyzer/base/workers.h"
#include "analyzer/profile/profile.h"

/* Ends with NULL. Each may use the results of those before it. */
extern const struct analysis *const analyses[];

/* The merged profile of traces and JSON profiles, reduced on all cores; not sorted or concluded.
 * No files give an empty profile. */
struct profile *reduce_files(const GPtrArray *paths, const struct options *options, GError **error);

/* All steps: expand the paths, select the traces, reduce, sort, label, conclude. */
struct profile *profile_read(char *const *paths, const struct options *options, GError **error);
