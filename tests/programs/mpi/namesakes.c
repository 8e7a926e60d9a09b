/* A library for big numbers and a stub for serial builds, which use MPI's names but are no MPI;
 * and, without -DLIBRARY, a program that calls them. */
#include <stdio.h>

long mpi_init(long a, long b, long c);
int MPI_Init(int *argc, char ***argv);
int MPI_Barrier(int comm);

#ifdef LIBRARY
long mpi_init(long a, long b, long c) {
    return a * b * c;
}

int MPI_Init(int *argc, char ***argv) {
    return argc || argv;
}

int MPI_Barrier(int comm) {
    return comm != 1;
}
#else
int main(void) {
    long product = mpi_init(1000, 1000, 10000);
    int started = MPI_Init(NULL, NULL);
    printf("%ld %d %d\n", product, started, MPI_Barrier(1));
    return 0;
}
#endif
