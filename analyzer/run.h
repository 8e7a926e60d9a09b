/* The profile of one run, as the command line means it. */
#ifndef CLPROF_ANALYZER_RUN_H
#define CLPROF_ANALYZER_RUN_H

#include "analyzer/profile/reduce.h"

/* profile_read(), with the kernels whose labels --kernel names, and warnings about empty files.
 * Sets options->filters.labelled, which outputs need when they read the traces again. */
struct profile *run_read(char *const *paths, struct options *options, reduce_function *reduce,
                         GError **error);

#endif
