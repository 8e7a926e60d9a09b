/* The document of --format json. docs/scripting.md lists the keys, which must never change their
 * meaning. */
#pragma once

#include "analyzer/profile/profile.h"

#include <stdio.h>

/* A new reference. */
json_t *profile_document(const struct profile *profile, const struct options *options);

/* The same as text, without holding all of it in memory. */
void profile_document_print(const struct profile *profile, const struct options *options,
                            FILE *out);
