/* Folds the events of one trace into a profile's own rows; analyses add theirs beside it. */
#pragma once

#include "analyzer/profile/profile.h"

struct reducer *reducer_new(const struct trace *trace);
/* The reducer needs the order of the file, so it takes the timeline's first pass. */
survey_function reducer_take;

/* Frees the reducer. `skipped` is the timeline's count. The profile is not sorted. */
struct profile *reducer_finish(struct reducer *reducer, uint64_t skipped);
