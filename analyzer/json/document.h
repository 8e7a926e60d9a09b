/* The document of --format json. docs/json.md lists the keys, which must never change their
 * meaning. */
#ifndef CLPROF_ANALYZER_JSON_DOCUMENT_H
#define CLPROF_ANALYZER_JSON_DOCUMENT_H

#include "analyzer/profile/profile.h"

#include <stdio.h>

/* A new reference. */
json_t *profile_document(const struct profile *profile, const struct options *options);

/* The same as text, without holding all of it in memory. */
void profile_document_print(const struct profile *profile, const struct options *options,
                            FILE *out);

#endif
