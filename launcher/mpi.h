/* The launcher on either side of mpirun. */
#ifndef CLPROF_LAUNCHER_MPI_H
#define CLPROF_LAUNCHER_MPI_H

#include "launcher/program.h"

/* The rank that this launcher was started as, by mpirun or srun; -1 when it is none. */
int mpi_own_rank(void);

/* The command to run: with the options that take the tracer to other hosts, if it needs any. */
char **mpi_command(char **command, const struct program *program);

#endif
