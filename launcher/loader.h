/* The OpenCL ICD loader, libOpenCL.so.1, that a program would get. Code of the loader runs only in
 * child processes, and none of the program. */
#pragma once

#include "launcher/program.h"

struct loader {
    const char *path; /* absolute; NULL when there is none */
    bool loads_layer; /* the tracer's */
};

/* Starts no driver. */
struct loader loader_of(struct program program);

/* Starts the drivers, which can take seconds. False when it cannot tell. */
bool loader_finds_no_platform(const struct loader *loader);
