/* The whole of clprof-report, for the programs that share it. */
#ifndef CLPROF_ANALYZER_CLI_COMMAND_H
#define CLPROF_ANALYZER_CLI_COMMAND_H

#include "analyzer/base/options.h"

/* Returns the exit status. */
int report_main(int argc, char **argv, struct cluster cluster);

#endif
