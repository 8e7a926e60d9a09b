/* Folds the events of one trace into a profile's own rows; analyses add theirs beside it. */
#ifndef CLPROF_ANALYZER_PROFILE_REDUCER_H
#define CLPROF_ANALYZER_PROFILE_REDUCER_H

#include "analyzer/profile/profile.h"

struct reducer *reducer_new(const struct trace *trace);
void reducer_take(struct reducer *reducer, struct events events);

/* Frees the reducer. `skipped` is the stream's count. The profile is not sorted. */
struct profile *reducer_finish(struct reducer *reducer, uint64_t skipped);

#endif
