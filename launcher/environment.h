/* Puts the tracer into the environment that the program will inherit. */
#ifndef CLPROF_LAUNCHER_ENVIRONMENT_H
#define CLPROF_LAUNCHER_ENVIRONMENT_H

#include "launcher/loader.h"
#include "launcher/text.h"

/* A file of the tree that the launcher is in, such as "lib/libclprof.so". */
const char *tree_path(const char *relative);

void environment_add_tracer(const struct loader *loader);

/* Sets a fresh CLPROF_RUN_ID, and returns it. */
const char *environment_new_run(void);

/* The names of the variables that a program on another host needs in order to be traced. */
struct words environment_names(void);

#endif
