/* Holds the table of timers/mpi_abi.c against mpi.h. */
#include "timers/mpi_abi.h"

#include <assert.h>
#include <mpi.h>

int main(void) {
    MPI_Init(NULL, NULL);
    const struct mpi_abi *abi = mpi_abi_constants();
    assert(sizeof(MPI_Request) == (abi->pointers ? sizeof(void *) : sizeof(int)));
    assert(abi->world == MPI_Comm_c2f(MPI_COMM_WORLD) && abi->null == MPI_Comm_c2f(MPI_COMM_NULL));
    assert(abi->byte == MPI_Type_c2f(MPI_BYTE));
    assert(abi->any_source == MPI_ANY_SOURCE && abi->any_tag == MPI_ANY_TAG);
    assert(abi->root == MPI_ROOT && MPI_PROC_NULL < 0 && MPI_UNDEFINED < 0);
    assert(abi->error_truncate == MPI_ERR_TRUNCATE);
    assert(abi->cartesian == MPI_CART && abi->graph == MPI_GRAPH);
    assert(abi->in_place == (uintptr_t)MPI_IN_PLACE);
    assert(abi->status_ignore == (uintptr_t)MPI_STATUS_IGNORE);
    assert(abi->status_ignore == (uintptr_t)MPI_STATUSES_IGNORE);
    assert(abi->status_size == sizeof(MPI_Status));
    assert(abi->status_size <= sizeof(struct mpi_status));
    assert(abi->source_index * sizeof(int) == offsetof(MPI_Status, MPI_SOURCE));
    assert((abi->source_index + 1) * sizeof(int) == offsetof(MPI_Status, MPI_TAG));
    return MPI_Finalize();
}
