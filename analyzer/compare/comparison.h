/* Weighs the figures of two builds against each other, a row for each. */
#pragma once

#include "analyzer/compare/rows.h"
#include "analyzer/compare/settings.h"

/* Fails if the sides have no kernel in common, or lack different numbers of ranks.
 * The figures must outlive the result. `replays` is as in struct comparison. */
struct comparison *comparison_new(struct run_set *const sides[SIDES], struct settings *settings,
                                  GHashTable *replays, GError **error);
void comparison_free(struct comparison *comparison);
