/* Who this process is: its run, its rank, and the record that says so. */
#pragma once

#include "format/records.h"

#include <limits.h>
#include <stdatomic.h>

/* All but the rank is constant after run_begin(). */
struct run {
    struct record process;
    char id[128], host[HOST_NAME_MAX + 1], job[64];
    char folder[PATH_MAX]; /* that a relative CLPROF_OUTPUT counts from */
    _Atomic int rank;      /* -1 outside MPI */
};

extern struct run run;

/* Fills in `run`, queues the PROCESS record, and passes the run on to child processes. */
void run_begin(void);
