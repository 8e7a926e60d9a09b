/* The rank-imbalance pair of advice.c: `advice_ranks tripped|mended barrier|allreduce`, on two
 * ranks. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    useconds_t work_us = strcmp(argv[1], "mended") == 0 ? 100000 : rank == 1 ? 180000 : 20000;
    for (int step = 0; step < 6; step++) {
        usleep(work_us);
        int sum;
        if (strcmp(argv[2], "barrier") == 0)
            MPI_Barrier(MPI_COMM_WORLD); /* @barrier */
        else
            MPI_Allreduce(&step, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* @allreduce */
    }
    return MPI_Finalize();
}
