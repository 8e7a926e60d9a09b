/* The MPI functions that are traced: those that can make a rank wait for another.
 *
 * X(C name, Fortran name in lower case and in upper case, arguments in C, arguments in Fortran,
 *   role, F08 or F08TS), where F08TS marks a function that takes a buffer. */
#pragma once

enum mpi_role {
    ROLE_TIMED,
    ROLE_BARRIER,
    /* Collective over its first argument, and stores a new communicator in its last. Duplicates
     * need no such role: MPI tells of them, see communicators.c. */
    ROLE_DERIVE,
    ROLE_INIT,
    ROLE_FINALIZE,
    ROLE_ABORT,
};

/* clang-format off */
#define MPI_FUNCTIONS(X)                                                                           \
    X(Init, init, INIT, 2, 1, ROLE_INIT, F08)                                                      \
    X(Init_thread, init_thread, INIT_THREAD, 4, 3, ROLE_INIT, F08)                                 \
    X(Finalize, finalize, FINALIZE, 0, 1, ROLE_FINALIZE, F08)                                      \
    X(Abort, abort, ABORT, 2, 3, ROLE_ABORT, F08)                                                  \
    X(Barrier, barrier, BARRIER, 1, 2, ROLE_BARRIER, F08)                                          \
    X(Allreduce, allreduce, ALLREDUCE, 6, 7, ROLE_TIMED, F08TS)                                    \
    X(Reduce, reduce, REDUCE, 7, 8, ROLE_TIMED, F08TS)                                             \
    X(Reduce_scatter, reduce_scatter, REDUCE_SCATTER, 6, 7, ROLE_TIMED, F08TS)                     \
    X(Scan, scan, SCAN, 6, 7, ROLE_TIMED, F08TS)                                                   \
    X(Exscan, exscan, EXSCAN, 6, 7, ROLE_TIMED, F08TS)                                             \
    X(Bcast, bcast, BCAST, 5, 6, ROLE_TIMED, F08TS)                                                \
    X(Gather, gather, GATHER, 8, 9, ROLE_TIMED, F08TS)                                             \
    X(Gatherv, gatherv, GATHERV, 9, 10, ROLE_TIMED, F08TS)                                         \
    X(Scatter, scatter, SCATTER, 8, 9, ROLE_TIMED, F08TS)                                          \
    X(Scatterv, scatterv, SCATTERV, 9, 10, ROLE_TIMED, F08TS)                                      \
    X(Allgather, allgather, ALLGATHER, 7, 8, ROLE_TIMED, F08TS)                                    \
    X(Allgatherv, allgatherv, ALLGATHERV, 8, 9, ROLE_TIMED, F08TS)                                 \
    X(Alltoall, alltoall, ALLTOALL, 7, 8, ROLE_TIMED, F08TS)                                       \
    X(Alltoallv, alltoallv, ALLTOALLV, 9, 10, ROLE_TIMED, F08TS)                                   \
    X(Send, send, SEND, 6, 7, ROLE_TIMED, F08TS)                                                   \
    X(Ssend, ssend, SSEND, 6, 7, ROLE_TIMED, F08TS)                                                \
    X(Recv, recv, RECV, 7, 8, ROLE_TIMED, F08TS)                                                   \
    X(Sendrecv, sendrecv, SENDRECV, 12, 13, ROLE_TIMED, F08TS)                                     \
    X(Probe, probe, PROBE, 4, 5, ROLE_TIMED, F08)                                                  \
    X(Mprobe, mprobe, MPROBE, 5, 6, ROLE_TIMED, F08)                                               \
    X(Mrecv, mrecv, MRECV, 5, 6, ROLE_TIMED, F08TS)                                                \
    X(Wait, wait, WAIT, 2, 3, ROLE_TIMED, F08)                                                     \
    X(Waitall, waitall, WAITALL, 3, 4, ROLE_TIMED, F08)                                            \
    X(Waitany, waitany, WAITANY, 4, 5, ROLE_TIMED, F08)                                            \
    X(Waitsome, waitsome, WAITSOME, 5, 6, ROLE_TIMED, F08)                                         \
    X(Comm_dup, comm_dup, COMM_DUP, 2, 3, ROLE_TIMED, F08)                                         \
    X(Comm_split, comm_split, COMM_SPLIT, 4, 5, ROLE_DERIVE, F08)                                  \
    X(Comm_split_type, comm_split_type, COMM_SPLIT_TYPE, 5, 6, ROLE_DERIVE, F08)                   \
    X(Comm_create, comm_create, COMM_CREATE, 3, 4, ROLE_DERIVE, F08)                               \
    X(Cart_create, cart_create, CART_CREATE, 6, 7, ROLE_DERIVE, F08)                               \
    X(Cart_sub, cart_sub, CART_SUB, 3, 4, ROLE_DERIVE, F08)
/* clang-format on */
