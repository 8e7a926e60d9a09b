/* The figures of a set of runs as a JSON file. docs/scripting.md describes its keys. */
#pragma once

#include "analyzer/compare/run_set.h"

#include <jansson.h>
#include <stdio.h>

/* Tells a baseline from the profile of one run. */
bool baseline_is(const json_t *document);

/* One line for each run, launch group and series, so that a diff shows what changed. */
void baseline_print(const struct run_set *set, FILE *out);

struct run_set *baseline_read(json_t *document, GError **error);
