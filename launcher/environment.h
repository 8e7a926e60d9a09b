/* Puts the tracer into the environment that the program will inherit. */
#pragma once

#include "launcher/loader.h"

void environment_add_tracer(const struct loader *loader);

/* Sets a fresh CLPROF_RUN_ID, and returns it. */
const char *environment_new_run(void);

/* The command, with the options that take these variables to other hosts if it is an mpirun that
 * needs them. */
char **environment_forward(char **command, const struct program *program);
