/* clprof-report's command line. */
#pragma once

#include "analyzer/base/options.h"

/* Prints the help and exits for --help. */
bool options_parse(struct options *options, char **argv, GError **error);
void options_clear(struct options *options);
