/* Runs the two commands under the launcher, and keeps what compare needs of each run. */
#pragma once

#include "analyzer/compare/match.h"
#include "analyzer/compare/run_set.h"

#include <jansson.h>
#include <stdint.h>

struct runner {
    const char *launcher, *folder;
    char **commands[SIDES];
    int logs[SIDES];
    GPtrArray *profiles[SIDES]; /* json_t, by run */
    uint64_t pair_ns;           /* how long the latest pair of runs took */
};

/* Needs the first three members. */
bool runner_open(struct runner *runner, GError **error);

/* One run into this folder. `captures` is a value for --capture, or NULL. */
bool runner_record(const struct runner *runner, enum side side, const char *folder,
                   const char *captures, GError **error);

/* One more run of each side, in random order. */
bool runner_add_pair(struct runner *runner, GError **error);

/* Of a run, from 1; interned. */
const char *runner_folder(const struct runner *runner, enum side side, guint run);

/* The figures of all runs of a side so far. */
struct run_set *runner_figures(const struct runner *runner, enum side side, GError **error);

/* A line on stderr. */
void show_progress(const char *format, ...) G_GNUC_PRINTF(1, 2);
