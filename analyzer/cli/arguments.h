/* clprof-report's command line. */
#ifndef CLPROF_ANALYZER_CLI_ARGUMENTS_H
#define CLPROF_ANALYZER_CLI_ARGUMENTS_H

#include "analyzer/base/options.h"

/* Prints the help and exits for --help. */
bool options_parse(struct options *options, char **argv, GError **error);
void options_clear(struct options *options);

#endif
