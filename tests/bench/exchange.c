/* exchange WAY NEIGHBOURS STEPS: a halo exchange in which every neighbour is the rank itself, so
 * that no time goes to waiting. Prints the thread's CPU time for each send or receive, in ns. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_NEIGHBOURS = 26, MAX_COUNT = 64 };

static double out[MAX_COUNT], in[MAX_NEIGHBOURS][MAX_COUNT];
static MPI_Request requests[2 * MAX_NEIGHBOURS];

static double cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void post(int neighbours, __typeof__(MPI_Irecv) receive, __typeof__(MPI_Isend) send) {
    for (int i = 0; i < neighbours; i++)
        receive(in[i], MAX_COUNT, MPI_DOUBLE, 0, i, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < neighbours; i++)
        send(out, 16 + i, MPI_DOUBLE, 0, i, MPI_COMM_WORLD, &requests[neighbours + i]);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int persistent = strcmp(argv[1], "persistent") == 0;
    int neighbours = (int)strtol(argv[2], NULL, 10), steps = (int)strtol(argv[3], NULL, 10);
    if (persistent) post(neighbours, MPI_Recv_init, MPI_Send_init);
    double start = cpu_ns();
    for (int step = 0; step < steps; step++) {
        if (persistent)
            MPI_Startall(2 * neighbours, requests);
        else
            post(neighbours, MPI_Irecv, MPI_Isend);
        MPI_Waitall(2 * neighbours, requests, MPI_STATUSES_IGNORE);
    }
    printf("%.1f\n", (cpu_ns() - start) / steps / (2 * neighbours));
    for (int i = 0; persistent && i < 2 * neighbours; i++) MPI_Request_free(&requests[i]);
    return MPI_Finalize();
}
