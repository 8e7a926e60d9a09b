/* errors throw|longjmp|return: an error handler makes a barrier of its own and leaves in that way.
 * Then come 200 barriers from deeper in the stack, through the function that the handler used. */
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>

#include <csetjmp>
#include <cstring>

static const char *way;
static std::jmp_buf landing;

__attribute__((noinline)) static void meet() {
    MPI_Barrier(MPI_COMM_WORLD);
    __asm__ volatile("");
}

static void handle(MPI_Comm * /*comm*/, int *error, ...) {
    meet();
    if (std::strcmp(way, "throw") == 0) throw int{*error};
    if (std::strcmp(way, "longjmp") == 0) std::longjmp(landing, 1);
}

/* The untouched array keeps what the failed call left on the stack. */
__attribute__((noinline)) static void go_on() {
    char untouched[65536];
    for (int i = 0; i < 200; i++) meet();
    __asm__ volatile("" : : "r"(untouched));
}

int main(int argc, char **argv) {
    MPI_Errhandler handler;
    way = argv[argc - 1];
    MPI_Init(&argc, &argv);
    MPI_Comm_create_errhandler(handle, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    try {
        if (!setjmp(landing)) MPI_Send(&argc, 1, MPI_INT, 1000, 0, MPI_COMM_WORLD);
    } catch (int) {
    }
    go_on();
    return MPI_Finalize();
}
