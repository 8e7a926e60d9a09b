/* The MPI functions that are traced.
 *
 * X(C name, Fortran name in lower case and in upper case, arguments in C, a letter for each of
 * them, role, BUFFER or PLAIN). A function that takes a buffer has a large-count form too. */
#pragma once

/* The letters. Any other argument has a dot. */
enum mpi_argument {
    /* What is sent. The buffer is named where MPI_IN_PLACE makes MPI ignore the others. */
    ARG_BUFFER = 'b',
    ARG_COUNT = 'n',
    ARG_COUNT_EACH = 'p', /* for each peer */
    ARG_COUNTS = 'N',
    ARG_OFFSETS = 'D', /* that are wider in the large-count form */
    ARG_TYPE = 't',
    ARG_TYPES = 'T',
    ARG_DESTINATION = 'd',
    ARG_TAG = 'g',
    /* What is received. */
    ARG_IN_COUNT = 'm',
    ARG_IN_COUNTS = 'M',
    ARG_IN_OFFSETS = 'E',
    ARG_IN_TYPE = 'u',
    ARG_IN_TYPES = 'U',
    ARG_SOURCE = 's',
    ARG_IN_TAG = 'h',

    ARG_COMMUNICATOR = 'c',
    ARG_ROOT = 'o',
    ARG_REQUESTS = 'R',
    ARG_REQUEST_COUNT = 'q', /* 1 without it */
    /* Results. */
    ARG_CHILD = 'k', /* a communicator. MPI itself tells of duplicates: see communicators.c. */
    ARG_NEW_REQUEST = 'r',
    ARG_STATUS = 'S',
    ARG_STATUSES = 'A',
    ARG_FLAG = 'f',
    ARG_INDEX = 'i',
    ARG_INDICES = 'I',
    ARG_INDEX_COUNT = 'x',
};

enum mpi_role {
    ROLE_TIMED,
    ROLE_INIT,
    ROLE_FINALIZE,
    ROLE_ABORT,
    /* Point to point. */
    ROLE_MESSAGE,
    ROLE_PERSISTENT,
    ROLE_PROBE,
    /* On requests. */
    ROLE_START,
    ROLE_WAIT,
    ROLE_TEST,
    ROLE_FREE,
    ROLE_CANCEL,
    /* Collective, from here on. */
    ROLE_BARRIER,
    ROLE_ALL,
    ROLE_SHARE, /* like ROLE_ALL, but its counts are for the caller's own group */
    ROLE_FROM_ROOT,
    ROLE_TO_ROOT,
    ROLE_SOME,
    ROLE_NEIGHBOURS,
};

/* clang-format off */
#define MPI_FUNCTIONS(X)                                                                           \
    X(Init, init, INIT, 2, "..", INIT, PLAIN)                                                      \
    X(Init_thread, init_thread, INIT_THREAD, 4, "....", INIT, PLAIN)                               \
    X(Finalize, finalize, FINALIZE, 0, "", FINALIZE, PLAIN)                                        \
    X(Abort, abort, ABORT, 2, "..", ABORT, PLAIN)                                                  \
    X(Send, send, SEND, 6, ".ntdgc", MESSAGE, BUFFER)                                              \
    X(Bsend, bsend, BSEND, 6, ".ntdgc", MESSAGE, BUFFER)                                           \
    X(Rsend, rsend, RSEND, 6, ".ntdgc", MESSAGE, BUFFER)                                           \
    X(Ssend, ssend, SSEND, 6, ".ntdgc", MESSAGE, BUFFER)                                           \
    X(Isend, isend, ISEND, 7, ".ntdgcr", MESSAGE, BUFFER)                                          \
    X(Ibsend, ibsend, IBSEND, 7, ".ntdgcr", MESSAGE, BUFFER)                                       \
    X(Irsend, irsend, IRSEND, 7, ".ntdgcr", MESSAGE, BUFFER)                                       \
    X(Issend, issend, ISSEND, 7, ".ntdgcr", MESSAGE, BUFFER)                                       \
    X(Send_init, send_init, SEND_INIT, 7, ".ntdgcr", PERSISTENT, BUFFER)                           \
    X(Bsend_init, bsend_init, BSEND_INIT, 7, ".ntdgcr", PERSISTENT, BUFFER)                        \
    X(Rsend_init, rsend_init, RSEND_INIT, 7, ".ntdgcr", PERSISTENT, BUFFER)                        \
    X(Ssend_init, ssend_init, SSEND_INIT, 7, ".ntdgcr", PERSISTENT, BUFFER)                        \
    X(Recv, recv, RECV, 7, ".mushcS", MESSAGE, BUFFER)                                             \
    X(Irecv, irecv, IRECV, 7, ".mushcr", MESSAGE, BUFFER)                                          \
    X(Recv_init, recv_init, RECV_INIT, 7, ".mushcr", PERSISTENT, BUFFER)                           \
    X(Sendrecv, sendrecv, SENDRECV, 12, ".ntdg.mushcS", MESSAGE, BUFFER)                           \
    X(Isendrecv, isendrecv, ISENDRECV, 12, ".ntdg.mushcr", MESSAGE, BUFFER)                        \
    X(Sendrecv_replace, sendrecv_replace, SENDRECV_REPLACE, 9, ".ntdgshcS", MESSAGE, BUFFER)       \
    X(Isendrecv_replace, isendrecv_replace, ISENDRECV_REPLACE, 9, ".ntdgshcr", MESSAGE, BUFFER)    \
    X(Probe, probe, PROBE, 4, "shcS", PROBE, PLAIN)                                                \
    X(Iprobe, iprobe, IPROBE, 5, "shcfS", PROBE, PLAIN)                                            \
    X(Mprobe, mprobe, MPROBE, 5, "shc.S", MESSAGE, PLAIN)                                          \
    X(Improbe, improbe, IMPROBE, 6, "shcf.S", MESSAGE, PLAIN)                                      \
    X(Mrecv, mrecv, MRECV, 5, ".mu.S", TIMED, BUFFER)                                              \
    X(Imrecv, imrecv, IMRECV, 5, ".mu.r", TIMED, BUFFER)                                           \
    X(Start, start, START, 1, "R", START, PLAIN)                                                   \
    X(Startall, startall, STARTALL, 2, "qR", START, PLAIN)                                         \
    X(Wait, wait, WAIT, 2, "RS", WAIT, PLAIN)                                                      \
    X(Waitall, waitall, WAITALL, 3, "qRA", WAIT, PLAIN)                                            \
    X(Waitany, waitany, WAITANY, 4, "qRiS", WAIT, PLAIN)                                           \
    X(Waitsome, waitsome, WAITSOME, 5, "qRxIA", WAIT, PLAIN)                                       \
    X(Test, test, TEST, 3, "RfS", TEST, PLAIN)                                                     \
    X(Testall, testall, TESTALL, 4, "qRfA", TEST, PLAIN)                                           \
    X(Testany, testany, TESTANY, 5, "qRifS", TEST, PLAIN)                                          \
    X(Testsome, testsome, TESTSOME, 5, "qRxIA", TEST, PLAIN)                                       \
    X(Request_get_status, request_get_status, REQUEST_GET_STATUS, 3, ".fS", TIMED, PLAIN)          \
    X(Request_free, request_free, REQUEST_FREE, 1, "R", FREE, PLAIN)                               \
    X(Cancel, cancel, CANCEL, 1, "R", CANCEL, PLAIN)                                               \
    X(Barrier, barrier, BARRIER, 1, "c", BARRIER, PLAIN)                                           \
    X(Ibarrier, ibarrier, IBARRIER, 2, "cr", ALL, PLAIN)                                           \
    X(Allreduce, allreduce, ALLREDUCE, 6, "..nt.c", ALL, BUFFER)                                   \
    X(Iallreduce, iallreduce, IALLREDUCE, 7, "..nt.cr", ALL, BUFFER)                               \
    X(Allgather, allgather, ALLGATHER, 7, "bnt.muc", ALL, BUFFER)                                  \
    X(Iallgather, iallgather, IALLGATHER, 8, "bnt.mucr", ALL, BUFFER)                              \
    X(Allgatherv, allgatherv, ALLGATHERV, 8, "bnt.MEuc", ALL, BUFFER)                              \
    X(Iallgatherv, iallgatherv, IALLGATHERV, 9, "bnt.MEucr", ALL, BUFFER)                          \
    X(Alltoall, alltoall, ALLTOALL, 7, "bpt.muc", ALL, BUFFER)                                     \
    X(Ialltoall, ialltoall, IALLTOALL, 8, "bpt.mucr", ALL, BUFFER)                                 \
    X(Alltoallv, alltoallv, ALLTOALLV, 9, "bNDt.MEuc", SOME, BUFFER)                               \
    X(Ialltoallv, ialltoallv, IALLTOALLV, 10, "bNDt.MEucr", SOME, BUFFER)                          \
    X(Alltoallw, alltoallw, ALLTOALLW, 9, "bNDT.MEUc", SOME, BUFFER)                               \
    X(Ialltoallw, ialltoallw, IALLTOALLW, 10, "bNDT.MEUcr", SOME, BUFFER)                          \
    X(Reduce_scatter, reduce_scatter, REDUCE_SCATTER, 6, "..Nt.c", SHARE, BUFFER)                  \
    X(Ireduce_scatter, ireduce_scatter, IREDUCE_SCATTER, 7, "..Nt.cr", SHARE, BUFFER)              \
    X(Reduce_scatter_block, reduce_scatter_block, REDUCE_SCATTER_BLOCK,                            \
      6, "..pt.c", SHARE, BUFFER)                                                                  \
    X(Ireduce_scatter_block, ireduce_scatter_block, IREDUCE_SCATTER_BLOCK,                         \
      7, "..pt.cr", SHARE, BUFFER)                                                                 \
    X(Scan, scan, SCAN, 6, "..nt.c", SOME, BUFFER)                                                 \
    X(Iscan, iscan, ISCAN, 7, "..nt.cr", SOME, BUFFER)                                             \
    X(Exscan, exscan, EXSCAN, 6, "..nt.c", SOME, BUFFER)                                           \
    X(Iexscan, iexscan, IEXSCAN, 7, "..nt.cr", SOME, BUFFER)                                       \
    X(Bcast, bcast, BCAST, 5, ".ntoc", FROM_ROOT, BUFFER)                                          \
    X(Ibcast, ibcast, IBCAST, 6, ".ntocr", FROM_ROOT, BUFFER)                                      \
    X(Scatter, scatter, SCATTER, 8, ".pt.muoc", FROM_ROOT, BUFFER)                                 \
    X(Iscatter, iscatter, ISCATTER, 9, ".pt.muocr", FROM_ROOT, BUFFER)                             \
    X(Scatterv, scatterv, SCATTERV, 9, ".NDt.muoc", FROM_ROOT, BUFFER)                             \
    X(Iscatterv, iscatterv, ISCATTERV, 10, ".NDt.muocr", FROM_ROOT, BUFFER)                        \
    X(Reduce, reduce, REDUCE, 7, "..nt.oc", TO_ROOT, BUFFER)                                       \
    X(Ireduce, ireduce, IREDUCE, 8, "..nt.ocr", TO_ROOT, BUFFER)                                   \
    X(Gather, gather, GATHER, 8, "bnt.muoc", TO_ROOT, BUFFER)                                      \
    X(Igather, igather, IGATHER, 9, "bnt.muocr", TO_ROOT, BUFFER)                                  \
    X(Gatherv, gatherv, GATHERV, 9, "bnt.MEuoc", TO_ROOT, BUFFER)                                  \
    X(Igatherv, igatherv, IGATHERV, 10, "bnt.MEuocr", TO_ROOT, BUFFER)                             \
    X(Neighbor_allgather, neighbor_allgather, NEIGHBOR_ALLGATHER,                                  \
      7, ".nt.muc", NEIGHBOURS, BUFFER)                                                            \
    X(Ineighbor_allgather, ineighbor_allgather, INEIGHBOR_ALLGATHER,                               \
      8, ".nt.mucr", NEIGHBOURS, BUFFER)                                                           \
    X(Neighbor_allgatherv, neighbor_allgatherv, NEIGHBOR_ALLGATHERV,                               \
      8, ".nt.MEuc", NEIGHBOURS, BUFFER)                                                           \
    X(Ineighbor_allgatherv, ineighbor_allgatherv, INEIGHBOR_ALLGATHERV,                            \
      9, ".nt.MEucr", NEIGHBOURS, BUFFER)                                                          \
    X(Neighbor_alltoall, neighbor_alltoall, NEIGHBOR_ALLTOALL, 7, ".pt.muc", NEIGHBOURS, BUFFER)   \
    X(Ineighbor_alltoall, ineighbor_alltoall, INEIGHBOR_ALLTOALL,                                  \
      8, ".pt.mucr", NEIGHBOURS, BUFFER)                                                           \
    X(Neighbor_alltoallv, neighbor_alltoallv, NEIGHBOR_ALLTOALLV,                                  \
      9, ".NDt.MEuc", NEIGHBOURS, BUFFER)                                                          \
    X(Ineighbor_alltoallv, ineighbor_alltoallv, INEIGHBOR_ALLTOALLV,                               \
      10, ".NDt.MEucr", NEIGHBOURS, BUFFER)                                                        \
    X(Neighbor_alltoallw, neighbor_alltoallw, NEIGHBOR_ALLTOALLW,                                  \
      9, ".N.T.M.Uc", NEIGHBOURS, BUFFER)                                                          \
    X(Ineighbor_alltoallw, ineighbor_alltoallw, INEIGHBOR_ALLTOALLW,                               \
      10, ".N.T.M.Ucr", NEIGHBOURS, BUFFER)                                                        \
    X(Comm_dup, comm_dup, COMM_DUP, 2, "c.", SOME, PLAIN)                                          \
    X(Comm_dup_with_info, comm_dup_with_info, COMM_DUP_WITH_INFO, 3, "c..", SOME, PLAIN)           \
    X(Comm_idup, comm_idup, COMM_IDUP, 3, "c.r", SOME, PLAIN)                                      \
    X(Comm_idup_with_info, comm_idup_with_info, COMM_IDUP_WITH_INFO, 4, "c..r", SOME, PLAIN)       \
    X(Comm_split, comm_split, COMM_SPLIT, 4, "c..k", SOME, PLAIN)                                  \
    X(Comm_split_type, comm_split_type, COMM_SPLIT_TYPE, 5, "c...k", SOME, PLAIN)                  \
    X(Comm_create, comm_create, COMM_CREATE, 3, "c.k", SOME, PLAIN)                                \
    X(Comm_create_group, comm_create_group, COMM_CREATE_GROUP, 4, "....", TIMED, PLAIN)            \
    X(Cart_create, cart_create, CART_CREATE, 6, "c....k", SOME, PLAIN)                             \
    X(Cart_sub, cart_sub, CART_SUB, 3, "c.k", SOME, PLAIN)                                         \
    X(Graph_create, graph_create, GRAPH_CREATE, 6, "c....k", SOME, PLAIN)                          \
    X(Dist_graph_create, dist_graph_create, DIST_GRAPH_CREATE, 9, "c.......k", SOME, PLAIN)        \
    X(Dist_graph_create_adjacent, dist_graph_create_adjacent, DIST_GRAPH_CREATE_ADJACENT,          \
      10, "c........k", SOME, PLAIN)                                                               \
    X(Intercomm_create, intercomm_create, INTERCOMM_CREATE, 6, "c.....", SOME, PLAIN)              \
    X(Intercomm_merge, intercomm_merge, INTERCOMM_MERGE, 3, "c.k", SOME, PLAIN)                    \
    X(Comm_free, comm_free, COMM_FREE, 1, ".", TIMED, PLAIN)                                       \
    X(Comm_disconnect, comm_disconnect, COMM_DISCONNECT, 1, ".", TIMED, PLAIN)
/* clang-format on */
