/* The rows of table.h, and the arguments of a call by their letters. */
#pragma once

#include "preload/base/definitions.h"
#include "preload/base/tracer.h"
#include "preload/mpi/table.h"
#include "timers/mpi_abi.h"

/* Every argument of the traced functions is an integer or a pointer. On Linux each of those takes
 * one register or stack slot, which the caller cleans up. So arguments are passed on as words,
 * whatever an MPI's types are, and words to spare do no harm. */
typedef uintptr_t word;
enum { MAX_WORDS = 13, MPI_NAME_SIZE = 48 };

enum mpi_row {
#define X(name, ...) ROW_##name,
    MPI_FUNCTIONS(X)
#undef X
        MPI_ROWS
};

struct mpi_function {
    struct function function; /* the C name, under which all its forms are recorded */
    uint8_t role;
    bool polls;
    uint8_t places['z' - 'A' + 1]; /* by letter, from 1; or 0 */
};

/* Valid once mpi_functions_prepare() has returned, which any thread may call. */
INTERNAL struct mpi_function mpi_functions[MPI_ROWS];
void mpi_functions_prepare(void);

/* Of a call in C. */
struct arguments {
    struct mpi_function *function;
    word *words;
    bool large; /* counts have 64 bits */
    const struct mpi_abi *abi;
};

static inline bool has(const struct arguments *a, enum mpi_argument letter) {
    return a->function->places[letter - 'A'];
}

static inline word *word_at(const struct arguments *a, enum mpi_argument letter) {
    return &a->words[a->function->places[letter - 'A'] - 1];
}

static inline int int_of(const struct arguments *a, enum mpi_argument letter) {
    return (int)*word_at(a, letter);
}

static inline void *pointer_of(const struct arguments *a, enum mpi_argument letter) {
    return (void *)*word_at(a, letter); /* NOLINT(performance-no-int-to-ptr) */
}

/* The upper half of the register that carried an int is undefined. */
static inline mpi_handle handle_of(const struct arguments *a, enum mpi_argument letter) {
    return a->abi->pointers ? *word_at(a, letter) : (mpi_handle)int_of(a, letter);
}

static inline int64_t count_of(const struct arguments *a, enum mpi_argument letter) {
    return a->large ? (int64_t)*word_at(a, letter) : int_of(a, letter);
}

static inline int64_t count_in(const struct arguments *a, enum mpi_argument letter, int index) {
    const void *counts = pointer_of(a, letter);
    return a->large ? ((const int64_t *)counts)[index] : ((const int *)counts)[index];
}

static inline bool is_in_place(const struct arguments *a) {
    return has(a, ARG_BUFFER) && *word_at(a, ARG_BUFFER) == a->abi->in_place;
}

static inline bool is_root(const struct arguments *a, const struct mpi_shape *shape) {
    return has(a, ARG_ROOT) && int_of(a, ARG_ROOT) == (shape->inter ? a->abi->root : shape->rank);
}

/* The length of a collective's arrays for what it sends, or else for what it receives. */
int peer_count(const struct arguments *a, const struct mpi_shape *shape, bool sent);
