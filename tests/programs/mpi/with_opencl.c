/* Opens OpenCL before MPI. Rank 1 launches four kernels before each barrier and the others one, and
 * rank 0 runs a program that uses OpenCL but is no rank. */
#include "common.h"

#include <mpi.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef LAUNCHES
#define LAUNCHES 1 /* multiplies those numbers */
#endif

static void run_helper(char *program) {
    pid_t child;
    int status;
    REQUIRE(
        !posix_spawn(&child, program, NULL, NULL, (char *[]){program, "helper", NULL}, environ));
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv) {
    struct setup cl = setup_open(TICK_SOURCE);
    cl_kernel tick = setup_kernel(&cl, "tick");
    if (argc > 1) return 0;
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < LAUNCHES * (rank == 1 ? 4 : 1); i++) LAUNCH(cl.queue, tick, 64, NULL);
        CHECK(clFinish(cl.queue));
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (rank == 0) run_helper(argv[0]);
    return MPI_Finalize();
}
