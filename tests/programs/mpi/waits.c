/* waits SCENE: ranks that wait for each other, in ways whose cause is known. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

enum { STEPS = 12, STEP_MS = 10, LATE_MS = 50 };

static int rank, size;

static void work(int ms) {
    if (ms) usleep(1000 * ms); /* @work */
}

static void exchange(int polls) {
    int in[2], done = 0;
    MPI_Request requests[4];
    for (int i = 0; i < 2; i++) {
        int peer = (rank + (i ? 1 : size - 1)) % size;
        MPI_Irecv(&in[i], 1, MPI_INT, peer, i, MPI_COMM_WORLD, &requests[i]);
        MPI_Isend(&rank, 1, MPI_INT, peer, !i, MPI_COMM_WORLD, &requests[2 + i]);
    }
    MPI_Status statuses[4];
    while (polls && !done) MPI_Testall(4, requests, &done, statuses); /* @poll */
    if (!polls) MPI_Waitall(4, requests, statuses);                   /* @waitall */
} /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Testall */

static void step(const char *scene, int i) {
    if (strcmp(scene, "turns") == 0) {
        work(rank != i % 2 ? 0 : rank ? LATE_MS : STEP_MS);
        MPI_Barrier(MPI_COMM_WORLD);
    } else if (strcmp(scene, "ring") == 0) {
        work(rank == 1 ? STEP_MS + LATE_MS : STEP_MS);
        exchange(0);
        MPI_Barrier(MPI_COMM_WORLD);
    } else if (strcmp(scene, "poll") == 0) {
        work(rank == 1 ? LATE_MS : 0);
        exchange(1);
    } else if (strcmp(scene, "moving") == 0) {
        work(rank == i * size / STEPS ? STEP_MS + LATE_MS : STEP_MS);
        MPI_Allreduce(&rank, &(int){0}, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    } else {
        work(LATE_MS);
        exchange(0);
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < STEPS && argc == 2; i++) step(argv[1], i);
    return MPI_Finalize();
}
