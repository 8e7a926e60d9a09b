/* The whole of clprof-report, for the programs that share it. */
#ifndef CLPROF_ANALYZER_COMMAND_H
#define CLPROF_ANALYZER_COMMAND_H

#include "analyzer/read/reduce.h"

/* Returns the exit status. `reduce` is as for profile_read(). */
int report_main(int argc, char **argv, reduce_function *reduce);

#endif
