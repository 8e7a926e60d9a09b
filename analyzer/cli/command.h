/* The whole of clprof-report, for the programs that share it. */
#pragma once

#include "analyzer/base/options.h"

/* Returns the exit status. */
int report_main(int argc, char **argv, struct cluster cluster);
