/* Takes the figures of each run from its JSON profile. */
#pragma once

#include "analyzer/compare/run_set.h"

#include <jansson.h>

struct collector;

struct collector *collect_begin(size_t run_count);

/* Adds the next run. Fails if the document is not a profile, or the run is empty or incomplete. */
bool collect_run(struct collector *collector, const json_t *profile, GError **error);

/* Frees the collector and hands over its figures, which are whole once every run was added. */
struct run_set *collect_end(struct collector *collector);
