/* An output format. It is a row in cli/registry.c. */
#pragma once

#include "analyzer/profile/profile.h"

#include <stdio.h>

/* What an output or a table is made from. */
struct report {
    const struct profile *profile; /* sorted, labelled and concluded */
    const struct options *options;
    FILE *out;
};

struct output {
    const char *name;    /* for --format */
    const char *summary; /* for --help, at most 55 columns */
    /* Opens each profile->processes[]->identity.path with trace_open(), so JSON is refused. */
    bool needs_traces;
    /* Writes options->output_path itself, which may be NULL; report->out is NULL then. */
    bool opens_file;
    bool takes_table; /* it can write the one table that --table names */
    bool (*write)(const struct report *report, GError **error);
    /* Tried first, if set: for inputs that are several runs. Returns 1 when it has written them,
     * 0 to have them read as one run and given to `write`, or -1 with an error. */
    int (*write_runs)(const struct options *options, FILE *out, GError **error);
};
