/* The ranks that write together: this process alone when MPI is not running. */
#pragma once

#include "timers/mpi_abi.h"

struct group {
    bool parallel;
    mpi_handle comm;
    int rank, size, world_rank;
};

struct group group_of(mpi_handle comm);
struct group group_of_fortran(const int *comm); /* NULL: the world */

/* Collective. Rank 0 gets every rank's bytes, in the order of ranks. Returns 0 or a negative errno
 * value; free `all` in either case. */
int group_gather(const struct group *group, const void *data, size_t size,
                 struct mpi_gathered *all);
void group_free_gathered(struct mpi_gathered *all);
