/* What can be told about a program before it runs. */
#pragma once

#include <stdbool.h>

enum program_kind {
    PROGRAM_OTHER,   /* a script, or unreadable */
    PROGRAM_DYNAMIC, /* started by the dynamic loader */
    PROGRAM_STATIC,
    PROGRAM_FOREIGN, /* for another processor or word size */
};

struct program {
    const char *path; /* absolute, without links; NULL when there is no such program */
    enum program_kind kind;
    bool is_privileged; /* runs as another user or group, so that LD_PRELOAD is ignored */
};

/* Searches PATH as execvp() does. */
struct program program_find(const char *name);

/* A file of the tree that the launcher is in, such as "lib/libclprof.so". */
const char *tree_path(const char *relative);
