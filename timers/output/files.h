/* Files and warnings of GPTL and the Fortran modules. Like all of this folder it keeps no state,
 * because it is part of both libclprof-timers.so and libclprof-fortran.so. */
#pragma once

#include <stdio.h>

/* One line on stderr. */
__attribute__((format(printf, 1, 2))) void output_warn(const char *format, ...);

/* Both say on stderr what went wrong. output_close() takes what output_open() gave, NULL included,
 * and the result of writing to it, and returns 0 or a negative errno value. */
FILE *output_open(const char *path, const char *mode);
int output_close(FILE *file, const char *path, int error);
