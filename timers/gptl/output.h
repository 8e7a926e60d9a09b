/* From the running timers to files, over one rank or many. Part of both libclprof-timers.so and
 * libclprof-fortran.so, and keeps no state. Functions return 0 or a negative errno value. */
#ifndef CLPROF_TIMERS_GPTL_OUTPUT_H
#define CLPROF_TIMERS_GPTL_OUTPUT_H

#include "format/rows.h"
#include "timers/mpi_abi.h"

#include <stdio.h>

/* One line on stderr. */
__attribute__((format(printf, 1, 2))) void output_warn(const char *format, ...);

enum output_rows {
    OUTPUT_FINISHED,  /* totals are those of the calls that have ended */
    OUTPUT_SO_FAR,    /* a running call is in its timer's total */
    OUTPUT_INTERVALS, /* only the timers of clprof_add_interval() */
};

/* Fills an empty table, which the caller clears whatever the result. */
int output_snapshot(struct timer_table *table, enum output_rows rows);

/* The memory of this process as the kernel counts it; all zero on failure. */
struct process_sizes {
    uint64_t virtual_bytes, resident_bytes, shared_bytes, text_bytes, data_bytes;
};

int output_process_sizes(struct process_sizes *sizes);

/* The ranks that write together: this process alone when MPI is not running. */
struct group {
    bool parallel;
    mpi_handle comm;
    int rank, size, world_rank;
};

struct group group_of(mpi_handle comm);
struct group group_of_fortran(const int *comm); /* NULL: the world */

/* Collective. Rank 0 gets every rank's bytes, in the order of ranks. */
int group_gather(const struct group *group, const void *data, size_t size,
                 struct mpi_gathered *all);
void group_free_gathered(struct mpi_gathered *all);

/* Collective, whatever fails on the way. Only rank 0 writes, and only if it has a file. */
int output_stats(FILE *file, const struct group *group, struct timer_table *table);

/* With the measured overhead, if there is one. */
int output_tree(FILE *file, struct timer_table *table);

/* Both say on stderr what went wrong. output_close() takes what output_open() gave, NULL included,
 * and the result of writing to it. */
FILE *output_open(const char *path, const char *mode);
int output_close(FILE *file, const char *path, int error);

#endif
