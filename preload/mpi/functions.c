#include "preload/mpi/functions.h"

/* It has no pointers, which every process that inherits the tracer would have to relocate. */
static const struct {
    char name[MPI_NAME_SIZE], letters[MAX_WORDS];
    uint8_t role;
} rows[] = {
#define X(name, lower, upper, count, letters, role, forms) {"MPI_" #name, letters, ROLE_##role},
    MPI_FUNCTIONS(X)
#undef X
};

struct mpi_function mpi_functions[MPI_ROWS];

static void read_rows(void) {
    for (size_t row = 0; row < MPI_ROWS; row++) {
        struct mpi_function *function = &mpi_functions[row];
        const char *letters = rows[row].letters;
        function->function.name = rows[row].name;
        function->role = rows[row].role;
        function->polls = function->role == ROLE_TEST || strchr(letters, ARG_FLAG);
        for (size_t i = 0; letters[i]; i++)
            if (letters[i] != '.') function->places[letters[i] - 'A'] = (uint8_t)(i + 1);
    }
}

void mpi_functions_prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_rows);
}

int peer_count(const struct arguments *a, const struct mpi_shape *shape, bool sent) {
    if (a->function->role == ROLE_NEIGHBOURS)
        return mpi_abi_neighbours(handle_of(a, ARG_COMMUNICATOR), sent);
    return a->function->role == ROLE_SHARE ? shape->size : shape->peers;
}
