/* The tables of output formats and of subcommands. */
#pragma once

#include "analyzer/report/output.h"

struct subcommand {
    const char *name;
    const char *summary;      /* for --help, at most 55 columns */
    int (*main)(char **argv); /* argv[0] is its name; returns the exit status */
};

/* Each ends with a NULL. */
extern const struct output *const outputs[];
extern const struct subcommand subcommands[];

/* In any letter case. NULL with an error when there is none. */
const struct output *output_named(const char *name, GError **error);

extern const struct output output_show_kernel;
