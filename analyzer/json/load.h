/* Rebuilds a profile from what store.h wrote. A stored profile may have been edited, so nothing
 * that the rest of the analyzer relies on is taken on trust. */
#pragma once

#include "analyzer/profile/profile.h"

/* The profile that a document was written from, filtered, without the results of analyses. */
struct profile *profile_from_document(json_t *document, const char *path,
                                      const struct options *options, GError **error);

/* The reverse of profile_save(), given the NULL-ended table of analyses. */
struct profile *profile_load(const json_t *saved, const struct analysis *const *analyses,
                             GError **error);
