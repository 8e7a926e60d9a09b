/* A call that gives the wrong result ends the program with its line. */
#pragma once

#ifdef WITH_MPI
#include <gptlmpi.h>
#else
#include <gptl.h>
#define MPI_Init(argc, argv) ((void)0)
#define MPI_Finalize() ((void)0)
#define MPI_COMM_WORLD 0
#endif

#include <stdio.h>
#include <stdlib.h>

static inline void expect(int result, int expected, int line) {
    if (result == expected) return;
    fprintf(stderr, "line %d gave %d\n", line, result);
    exit(9);
}

#define OK(call) expect(call, 0, __LINE__)
#define FAILS(call) expect(call, -1, __LINE__)
#define TRUE(condition) expect(!!(condition), 1, __LINE__)
