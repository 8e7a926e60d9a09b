/* Makes the usual MPI calls a known number of times on two or more ranks, and prints what they
 * computed. Built as a program, and as a plugin for plugin_host.c. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int collectives(int rank, int size) {
    int sum = 0, most = 0, word = rank ? 0 : 42;
    int *all = calloc(size, sizeof *all), *swapped = calloc(size, sizeof *swapped);
    for (int i = 0; i < 3; i++) MPI_Barrier(MPI_COMM_WORLD); /* @barrier */
    for (int i = 0; i < 2; i++) MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Reduce(&rank, &most, 1, MPI_INT, MPI_MAX, 0, MPI_COMM_WORLD);
    MPI_Bcast(&word, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Allgather(&rank, 1, MPI_INT, all, 1, MPI_INT, MPI_COMM_WORLD);
    MPI_Alltoall(all, 1, MPI_INT, swapped, 1, MPI_INT, MPI_COMM_WORLD);
    int result = sum + most + word + all[size - 1] + swapped[0];
    free(all);
    free(swapped);
    return result;
}

static int messages(int rank, int size) {
    int next = (rank + 1) % size, previous = (rank + size - 1) % size, got[4] = {0};
    MPI_Request requests[2];
    MPI_Status status;
    MPI_Irecv(&got[0], 1, MPI_INT, previous, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Send(&rank, 1, MPI_INT, next, 1, MPI_COMM_WORLD);
    MPI_Wait(&requests[0], &status);

    MPI_Isend(&rank, 1, MPI_INT, next, 2, MPI_COMM_WORLD, &requests[0]);
    MPI_Recv(&got[1], 1, MPI_INT, previous, 2, MPI_COMM_WORLD, &status);
    MPI_Irecv(&got[2], 1, MPI_INT, rank, 3, MPI_COMM_WORLD, &requests[1]);
    MPI_Send(&rank, 1, MPI_INT, rank, 3, MPI_COMM_WORLD);
    MPI_Status statuses[2];
    MPI_Waitall(2, requests, statuses);

    MPI_Sendrecv(&rank, 1, MPI_INT, next, 4, &got[3], 1, MPI_INT, previous, 4, MPI_COMM_WORLD,
                 &status);
    return got[0] + got[1] + got[2] + got[3] + status.MPI_TAG;
}

int main(void) {
    int rank, size;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int result = collectives(rank, size) + messages(rank, size);
    if (rank == 0) printf("result %d\n", result);
    return MPI_Finalize();
}
