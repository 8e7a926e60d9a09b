/* Names communicators in a way that all their members agree on, without a message between them.
 * To be called inside the tracer, by the thread whose MPI call has just succeeded. */
#pragma once

#include "timers/mpi_abi.h"

/* Once, as soon as MPI runs. */
void communicators_start(void);

/* `child` may be MPI_COMM_NULL. */
void communicator_derive(mpi_handle parent, mpi_handle child);

/* Counts a barrier, and tells how many came before it. Returns the communicator's id, or 0 when its
 * members cannot be named. */
uint32_t communicator_count_barrier(mpi_handle comm, uint64_t *earlier);
