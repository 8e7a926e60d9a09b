/* The profile of one run, as the command line means it. */
#pragma once

#include "analyzer/profile/profile.h"

#include <jansson.h>

/* profile_read(), with the kernels whose labels --kernel names, and warnings about empty files.
 * Sets options->filters.labelled, which outputs need when they read the traces again. */
struct profile *run_read(char *const *paths, struct options *options, GError **error);

/* The document of one run, from its NULL-ended paths: traces, a folder, or a JSON profile. Its
 * warnings are in the document, and are not printed. */
json_t *run_document(char *const *paths, const struct options *options, GError **error);
