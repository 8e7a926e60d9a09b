/* What every MPI wrapper does. */
#pragma once

#include "preload/base/definitions.h"
#include "preload/mpi/table.h"
#include "preload/stack/stack.h"

/* Every argument of the traced functions is an integer or a pointer. On Linux each of those takes
 * one register or stack slot, which the caller cleans up. So arguments are passed on as words,
 * whatever an MPI's types are, and words to spare do no harm. */
typedef uintptr_t word;
enum { MAX_WORDS = 13 };

enum binding { BINDING_C, BINDING_PROFILING, BINDING_FORTRAN };

/* One exported name. */
struct mpi_symbol {
    const char *name;
    struct function function; /* the C name, under which all bindings are recorded */
    /* Of a PMPI_ symbol: the function's public names in all bindings. Each ends in a NUL, and
     * an empty one ends the list. */
    const char *public_names;
    uint8_t role, binding;
    uint8_t arguments; /* in Fortran, the last one takes the error code */

    /* resolve() stores `next` last, which publishes the flag to intercept_mpi() on any thread. */
    void *_Atomic next;
    atomic_bool only_forwards;
    _Atomic uint64_t nested_place; /* see is_nested() */
};

/* Calls the next definition of the symbol, and returns its result. Any thread may call. */
word intercept_mpi(struct mpi_symbol *symbol, word arguments[MAX_WORDS], struct caller caller);
