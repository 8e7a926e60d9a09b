/* Three ranks make every collective call. What MPI must ignore is invalid. */
#include "expect.h"

#ifdef LARGE
typedef MPI_Aint offset;
#else
typedef int offset;
#endif

enum { ROOT = 0 };
#define NOTHING none, MPI_DATATYPE_NULL

static int number, out[64] = {1, 2, 3, 4, 5, 6}, in[64];
static const count twos[] = {2, 2, 2}, rising[] = {1, 2, 3}, with_zero[] = {1, 0, 3};
static const offset offsets[] = {0, 8, 16};
static MPI_Request request;

#define BLOCKING(kind, root, bytes, name, ...)                                                     \
    CALL(name, __VA_ARGS__);                                                                       \
    expect(kind, root, number++, bytes, #name, #name)

#define BOTH(kind, root, bytes, name, immediate, ...)                                              \
    BLOCKING(kind, root, bytes, name, __VA_ARGS__);                                                \
    CALL(immediate, __VA_ARGS__, &request);                                                        \
    MPI_Wait(&request, MPI_STATUS_IGNORE);                                                         \
    expect(kind, root, number++, bytes, #immediate, "Wait")

static void among_all(MPI_Comm comm) {
    const MPI_Datatype ints[] = {MPI_INT, MPI_INT, MPI_INT};
    int own = 4 * (rank + 1);
    MPI_Barrier(comm);
    MPI_Ibarrier(comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("all", -1, 1, 0, "Ibarrier", "Wait");
    number = 2;
    BOTH("all", -1, 8, Allreduce, Iallreduce, out, in, two, MPI_INT, MPI_SUM, comm);
    BOTH("some", -1, 0, Allreduce, Iallreduce, out, in, none, MPI_INT, MPI_SUM, comm);
    BOTH("all", -1, 8, Allgather, Iallgather, out, two, MPI_INT, in, two, MPI_INT, comm);
    BLOCKING("all", -1, 8, Allgather, MPI_IN_PLACE, NOTHING, in, two, MPI_INT, comm);
    BOTH("all", -1, own, Allgatherv, Iallgatherv, out, rising[rank], MPI_INT, in, rising, offsets,
         MPI_INT, comm);
    assert(in[0] == 1 && in[9] == 2 && in[18] == 3);
    BLOCKING("some", -1, 4 * with_zero[rank], Allgatherv, MPI_IN_PLACE, NOTHING, in, with_zero,
             offsets, MPI_INT, comm);
    BOTH("all", -1, 24, Alltoall, Ialltoall, out, two, MPI_INT, in, two, MPI_INT, comm);
    BLOCKING("all", -1, 24, Alltoall, MPI_IN_PLACE, NOTHING, in, two, MPI_INT, comm);
    BOTH("some", -1, 24, Alltoallv, Ialltoallv, out, twos, offsets, MPI_INT, in, twos, offsets,
         MPI_INT, comm);
    BLOCKING("some", -1, 24, Alltoallv, MPI_IN_PLACE, NULL, NULL, MPI_DATATYPE_NULL, in, twos,
             offsets, MPI_INT, comm);
    BOTH("some", -1, 24, Alltoallw, Ialltoallw, out, twos, offsets, ints, in, twos, offsets, ints,
         comm);
    BOTH("all", -1, 24, Reduce_scatter, Ireduce_scatter, out, in, rising, MPI_INT, MPI_SUM, comm);
    BOTH("all", -1, 24, Reduce_scatter_block, Ireduce_scatter_block, out, in, two, MPI_INT, MPI_SUM,
         comm);
    BOTH("some", -1, 4, Scan, Iscan, out, in, one, MPI_INT, MPI_SUM, comm);
    BOTH("some", -1, 4, Exscan, Iexscan, out, in, one, MPI_INT, MPI_SUM, comm);
}

static void with_a_root(MPI_Comm comm) {
    int is_root = rank == ROOT, own = 4 * (rank + 1);
    MPI_Datatype roots = is_root ? MPI_INT : MPI_DATATYPE_NULL;
    MPI_Datatype others = is_root ? MPI_DATATYPE_NULL : MPI_INT;
    const count *counts = is_root ? rising : NULL;
    const offset *places = is_root ? offsets : NULL;
    void *in_place = is_root ? MPI_IN_PLACE : out;
    BOTH("from_root", ROOT, 8 * is_root, Bcast, Ibcast, in, two, MPI_INT, ROOT, comm);
    BLOCKING("some", ROOT, 0, Bcast, in, none, MPI_INT, ROOT, comm);
    BOTH("to_root", ROOT, 8, Reduce, Ireduce, out, in, two, MPI_INT, MPI_SUM, ROOT, comm);
    BOTH("to_root", ROOT, 8, Gather, Igather, out, two, MPI_INT, in, two, roots, ROOT, comm);
    BLOCKING("to_root", ROOT, 8, Gather, in_place, two, others, in, two, roots, ROOT, comm);
    BOTH("some", ROOT, own, Gatherv, Igatherv, out, rising[rank], MPI_INT, in, counts, places,
         roots, ROOT, comm);
    BOTH("from_root", ROOT, 24 * is_root, Scatter, Iscatter, out, two, roots, in, two, MPI_INT,
         ROOT, comm);
    BOTH("some", ROOT, 24 * is_root, Scatterv, Iscatterv, out, counts, places, roots, in,
         rising[rank], MPI_INT, ROOT, comm);
}

static void among_neighbours(void) {
    const MPI_Datatype ints[] = {MPI_INT, MPI_INT};
    const MPI_Aint bytes[] = {0, 8};
    MPI_Comm ring;
    MPI_Cart_create(reversed, 1, &size, (int[]){1}, 0, &ring);
    expect("some", -1, number, 0, "Cart_create", "Cart_create");
    number = 0;
    BOTH("some", -1, 8, Neighbor_allgather, Ineighbor_allgather, out, two, MPI_INT, in, two,
         MPI_INT, ring);
    BOTH("some", -1, 8, Neighbor_allgatherv, Ineighbor_allgatherv, out, two, MPI_INT, in, twos,
         offsets, MPI_INT, ring);
    BOTH("some", -1, 16, Neighbor_alltoall, Ineighbor_alltoall, out, two, MPI_INT, in, two, MPI_INT,
         ring);
    BOTH("some", -1, 16, Neighbor_alltoallv, Ineighbor_alltoallv, out, twos, offsets, MPI_INT, in,
         twos, offsets, MPI_INT, ring);
    BOTH("some", -1, 16, Neighbor_alltoallw, Ineighbor_alltoallw, out, twos, bytes, ints, in, twos,
         bytes, ints, ring);
}

/* Ranks 0 and 1 are one group, and rank 2 the other. */
static void between_groups(void) {
    MPI_Comm group, inter;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &group);
    expect("some", -1, 1, 0, "Comm_split", "Comm_split");
    MPI_Intercomm_create(group, 0, reversed, rank < 2 ? 2 : 0, 7, &inter);
    expect("some", -1, 0, 0, "Intercomm_create", "Intercomm_create");
    CALL(Bcast, in, two, MPI_INT, rank == 2 ? 1 : rank ? MPI_ROOT : MPI_PROC_NULL, inter);
    if (rank) expect("from_root", 1, 0, rank == 1 ? 8 : 0, "Bcast", "Bcast");
    number = 1;
    BLOCKING("all", -1, 4, Allreduce, out, in, one, MPI_INT, MPI_SUM, inter);
    if (rank == 0) return;
    CALL(Sendrecv, out, one, MPI_INT, rank - 1, 5, in, one, MPI_INT, MPI_ANY_SOURCE, 5, inter,
         MPI_STATUS_IGNORE);
    expect("send", 3 - rank, 5, 4, "Sendrecv", "Sendrecv");
    expect("receive", 3 - rank, 5, 0, "Sendrecv", "Sendrecv");
}

int main(void) {
    start();
    among_all(reversed);
    with_a_root(reversed);
    among_neighbours();
    between_groups();
    return MPI_Finalize();
}
