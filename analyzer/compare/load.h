/* From paths to figures. */
#pragma once

#include "analyzer/base/options.h"
#include "analyzer/compare/run_set.h"

#include <jansson.h>
#include <stdio.h>

/* The document of one run, for collect_run(). Prints its warnings. */
json_t *load_run(char *const *paths, const struct options *options, GError **error);

/* The NULL-ended paths are one baseline, or folders of runs, or together one run: traces, folders
 * of traces and JSON profiles. Fails if a run is empty or incomplete. */
struct run_set *load_run_set(char *const *paths, const struct options *options, GError **error);

/* The `write_runs` of --format json: a baseline from a folder of runs. */
int baseline_write(const struct options *options, FILE *out, GError **error);
