/* For programs that write down, in expected.RANK, the messages that their traces must have.
 *
 * With -DLARGE, CALL() takes the large-count forms. It finds them by name, and so also under an MPI
 * that has none. */
#pragma once

#include <assert.h>
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#ifdef LARGE
typedef MPI_Count count;
#define CALL(name, ...)                                                                            \
    assert(((int (*)())dlsym(RTLD_DEFAULT, "MPI_" #name "_c"))(__VA_ARGS__) == MPI_SUCCESS)
#else
typedef int count;
#define CALL(name, ...) assert(MPI_##name(__VA_ARGS__) == MPI_SUCCESS)
#endif

static const count none = 0, one = 1, two = 2;

/* The world in reverse order, and the caller's place in it. */
static MPI_Comm reversed;
static int rank, size;
static FILE *expected;

static inline void start(void) {
    int world_rank;
    char path[32];
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -world_rank, &reversed);
    MPI_Comm_rank(reversed, &rank);
    MPI_Comm_size(reversed, &size);
    snprintf(path, sizeof path, "expected.%d", world_rank);
    expected = fopen(path, "w");
    fputs("some 0 0 0 Comm_split Comm_split\n", expected);
}

/* `peer` is a rank of `reversed`, or -1 for none. `done` is "-" for no call. */
static inline void expect(const char *kind, int peer, int number, int bytes, const char *posted,
                          const char *done) {
    fprintf(expected, "%s %d %d %d %s %s\n", kind, peer < 0 ? 0 : size - 1 - peer, number, bytes,
            posted, done);
}
