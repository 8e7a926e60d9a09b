/* Traces MPI calls. The wrappers themselves are exported symbols, made from table.h. */
#ifndef CLPROF_PRELOAD_MPI_MPI_H
#define CLPROF_PRELOAD_MPI_MPI_H

/* In a forked child, which is no rank. */
void mpi_forget(void);

#endif
