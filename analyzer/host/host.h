/* The analysis of host samples. */
#pragma once

#include "analyzer/host/host_time.h"
#include "analyzer/profile/profile.h"

extern const struct analysis host_analysis;

/* NULL when no process was to be sampled. */
const struct host_time *host_time_of(const struct profile *profile);

/* The rows of a list, which may be none. */
const GPtrArray *host_rows(const struct profile *profile, enum host_list list);
