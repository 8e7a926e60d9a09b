/* What other tables say of the critical path. */
#pragma once

#include "analyzer/profile/profile.h"

/* Whether the time of commands on the path differs from a process's whole, so that totals mislead.
 */
bool path_matters(const struct profile *profile);

/* From each of these groups by kernel and device to its time on the path, as a pointer. */
GHashTable *kernels_on_path(const struct profile *profile, const GPtrArray *kernels);

/* Puts the longest there first. Returns whether that one has a quarter of the run. */
bool kernels_rank_by_path(const struct profile *profile, GPtrArray *kernels);
