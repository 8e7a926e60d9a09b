/* The OpenCL ICD loader, libOpenCL.so.1, that a program would get. */
#ifndef CLPROF_LAUNCHER_LOADER_H
#define CLPROF_LAUNCHER_LOADER_H

#include "launcher/program.h"

struct loader {
    const char *path; /* absolute; NULL when there is none */
    bool has_layers;
};

/* Runs no code of the program or of the loader. */
struct loader loader_find(const struct program *program);

#endif
