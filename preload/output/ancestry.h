/* What /proc tells of this process and of those that started it. */
#ifndef CLPROF_PRELOAD_OUTPUT_ANCESTRY_H
#define CLPROF_PRELOAD_OUTPUT_ANCESTRY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A file of /proc/PID as one string, with blanks for its NULs. Empty when it cannot be read. */
void ancestry_read(int pid, const char *name, char *text, size_t room);

struct founder {
    int pid; /* 0 without /proc */
    uint64_t start_ticks;
};

/* The first in the unbroken line of processes, down to this one, that were started with the tracer.
 * An interactive shell breaks the line: each command typed into it is a run of its own. */
struct founder ancestry_founder(void);

/* MPICH's mpirun puts no name for the job in the environment, but gives the same address to its
 * proxy on every host. False when no proxy is among the ancestors. */
bool ancestry_hydra_address(char *address, size_t room);

#endif
