/* An ordinary PMPI tool, which counts the barriers and broadcasts that it sees. */
#include <mpi.h>
#include <stdio.h>

static int barriers, broadcasts;

int MPI_Barrier(MPI_Comm comm) {
    barriers++;
    return PMPI_Barrier(comm);
}

int MPI_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    broadcasts++;
    return PMPI_Bcast(data, count, type, root, comm);
}

int MPI_Finalize(void) {
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) printf("tool saw %d barriers, %d broadcasts\n", barriers, broadcasts);
    return PMPI_Finalize();
}
