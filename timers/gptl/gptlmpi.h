/* GPTL's header for its MPI calls. gptl.h declares them too, for any MPI. */
#ifndef CLPROF_GPTLMPI_H
#define CLPROF_GPTLMPI_H

#include "gptl.h"

#include <mpi.h>

#endif
