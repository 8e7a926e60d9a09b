/* The exported names of each function: C's, its profiling twin, their large-count forms, the four
 * spellings that compilers give to the routine of mpif.h and `use mpi`, and that of `use mpi_f08`.
 */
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
#define PARAMETER(name) word name
#define ARGUMENT(name) name

/* Fortran has one more argument, for the error code. */
#define IN_C(count, F) WORDS_##count(F)
#define IN_FORTRAN(count, F) WORDS_##count(F), F(error)

#define WRAPPER(exported, c_name, count, WORDS, ...)                                               \
    EXPORT word exported(WORDS(count, PARAMETER)) {                                                \
        static struct mpi_symbol symbol = {.name = #exported, .row = ROW_##c_name, __VA_ARGS__};   \
        word words[MAX_WORDS] = {WORDS(count, ARGUMENT)};                                          \
        return intercept_mpi(&symbol, words, CALLER);                                              \
    }

#define C_PAIR(exported, name, count, is_large)                                                    \
    WRAPPER(exported, name, count, IN_C, .binding = BINDING_C, .large = (is_large))                \
    WRAPPER(P##exported, name, count, IN_C, .binding = BINDING_PROFILING, .large = (is_large))
#define FORTRAN(exported, name, count)                                                             \
    WRAPPER(exported, name, count, IN_FORTRAN, .binding = BINDING_FORTRAN)

#define PLAIN(name, lower, count)
/* MPICH's mpi_f08 passes buffers by descriptor, under other names. */
#define BUFFER(name, lower, count)                                                                 \
    C_PAIR(MPI_##name##_c, name, count, true)                                                      \
    FORTRAN(mpi_##lower##_f08ts_, name, count)                                                     \
    FORTRAN(mpi_##lower##_f08ts_large_, name, count)

#define WRAPPERS(name, lower, upper, count, letters, role, FORMS)                                  \
    C_PAIR(MPI_##name, name, count, false)                                                         \
    FORTRAN(mpi_##lower, name, count)                                                              \
    FORTRAN(mpi_##lower##_, name, count)                                                           \
    FORTRAN(mpi_##lower##__, name, count)                                                          \
    FORTRAN(MPI_##upper, name, count)                                                              \
    FORTRAN(mpi_##lower##_f08_, name, count)                                                       \
    FORMS(name, lower, count)

MPI_FUNCTIONS(WRAPPERS)
