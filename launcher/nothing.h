/* Explains a run that left no trace. */
#ifndef CLPROF_LAUNCHER_NOTHING_H
#define CLPROF_LAUNCHER_NOTHING_H

#include "launcher/loader.h"
#include "launcher/options.h"

struct attempt {
    const struct options *options;
    struct program program;
    struct loader loader;
    const char *pattern; /* of the traces */
    int status;          /* from waitpid() */
};

void nothing_explain(const struct attempt *attempt);

#endif
