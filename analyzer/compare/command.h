/* `clprof-report compare`. */
#pragma once

/* argv[0] is "compare". Returns the exit status. */
int compare_main(char **argv);
