/* What every MPI wrapper does. */
#pragma once

#include "preload/mpi/functions.h"
#include "preload/stack/stack.h"

enum binding { BINDING_C, BINDING_PROFILING, BINDING_FORTRAN };

/* One exported name. It starts with no pointer, which every process would have to relocate. */
struct mpi_symbol {
    /* resolve() stores `next` last, which publishes the flags to intercept_mpi() on any thread. */
    void *_Atomic next;
    _Atomic uint64_t nested_place; /* see is_nested() */
    atomic_bool only_forwards;
    atomic_bool narrows; /* `next` is the ordinary form of a large-count function */

    uint8_t row, binding;
    bool large;
    char name[MPI_NAME_SIZE];
};

/* Calls the next definition of the symbol, and returns its result. Any thread may call. */
word intercept_mpi(struct mpi_symbol *symbol, word words[MAX_WORDS], struct caller caller);
