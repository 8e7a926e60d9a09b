/* The program's regions, with the device time of the commands that were enqueued inside them. */
#pragma once

#include "analyzer/profile/profile.h"

extern const struct analysis regions_analysis;

/* Its result, as rows.h describes it; NULL when the run has no regions. */
GHashTable *regions_of(const struct profile *profile);
