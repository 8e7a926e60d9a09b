/* The exported names of each function: C's, its profiling twin, the four spellings that compilers
 * give to the routine of mpif.h and `use mpi`, and that of `use mpi_f08`. */
#include "preload/mpi/intercept.h"

/* Six words travel in registers. All of them are always passed on, so that an unrelated function of
 * the same name still works: libraries for big numbers have an mpi_init. */
#define WORDS_6(F) F(a), F(b), F(c), F(d), F(e), F(f)
#define WORDS_0 WORDS_6
#define WORDS_1 WORDS_6
#define WORDS_2 WORDS_6
#define WORDS_3 WORDS_6
#define WORDS_4 WORDS_6
#define WORDS_5 WORDS_6
#define WORDS_7(F) WORDS_6(F), F(g)
#define WORDS_8(F) WORDS_7(F), F(h)
#define WORDS_9(F) WORDS_8(F), F(i)
#define WORDS_10(F) WORDS_9(F), F(j)
#define WORDS_12(F) WORDS_10(F), F(k), F(l)
#define WORDS_13(F) WORDS_12(F), F(m)
#define PARAMETER(name) word name
#define ARGUMENT(name) name

#define WRAPPER(exported, c_name, count, its_role, its_binding, ...)                               \
    EXPORT word exported(WORDS_##count(PARAMETER)) {                                               \
        static struct mpi_symbol symbol = {.name = #exported,                                      \
                                           .function.name = "MPI_" #c_name,                        \
                                           .role = (its_role),                                     \
                                           .binding = (its_binding),                               \
                                           .arguments = (count),                                   \
                                           __VA_ARGS__};                                           \
        word arguments[MAX_WORDS] = {WORDS_##count(ARGUMENT)};                                     \
        return intercept_mpi(&symbol, arguments, CALLER);                                          \
    }

#define FORTRAN(name, ...) WRAPPER(name, __VA_ARGS__, BINDING_FORTRAN)
#define F08(lower, ...) FORTRAN(mpi_##lower##_f08_, __VA_ARGS__)
/* MPICH passes buffers by descriptor, under another name. */
#define F08TS(lower, ...) F08(lower, __VA_ARGS__) FORTRAN(mpi_##lower##_f08ts_, __VA_ARGS__)

#define PUBLIC_NAMES(name, lower, upper)                                                           \
    "MPI_" #name "\0mpi_" #lower "\0mpi_" #lower "_\0mpi_" #lower "__\0MPI_" #upper                \
    "\0mpi_" #lower "_f08_\0mpi_" #lower "_f08ts_\0"

#define WRAPPERS(name, lower, upper, in_c, in_fortran, role, modern)                               \
    WRAPPER(MPI_##name, name, in_c, role, BINDING_C)                                               \
    WRAPPER(PMPI_##name, name, in_c, role, BINDING_PROFILING,                                      \
            .public_names = PUBLIC_NAMES(name, lower, upper))                                      \
    FORTRAN(mpi_##lower, name, in_fortran, role)                                                   \
    FORTRAN(mpi_##lower##_, name, in_fortran, role)                                                \
    FORTRAN(mpi_##lower##__, name, in_fortran, role)                                               \
    FORTRAN(MPI_##upper, name, in_fortran, role)                                                   \
    modern(lower, name, in_fortran, role)

MPI_FUNCTIONS(WRAPPERS)
