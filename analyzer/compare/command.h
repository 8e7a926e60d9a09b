/* `clprof-report compare`. */
#ifndef CLPROF_ANALYZER_COMPARE_COMMAND_H
#define CLPROF_ANALYZER_COMPARE_COMMAND_H

/* argv[0] is "compare". Returns the exit status. */
int compare_main(char **argv);

#endif
