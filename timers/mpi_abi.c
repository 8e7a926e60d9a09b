#include "timers/mpi_abi.h"

#include "timers/symbols.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static const struct mpi_abi abis[] = {
    {"ompi_mpi_comm_world", .pointers = true, .world = 0, .null = 2, .byte = 1, .any_source = -1,
     .any_tag = -1, .root = -4, .error_truncate = 15, .cartesian = 1, .graph = 2, .in_place = 1,
     .status_ignore = 0, .status_size = 4 * sizeof(int) + sizeof(size_t), .source_index = 0},
    {"MPIR_Dup_fn", .pointers = false, .world = 0x44000000, .null = 0x04000000, .byte = 0x4c00010d,
     .any_source = -2, .any_tag = -1, .root = -3, .error_truncate = 14, .cartesian = 2, .graph = 1,
     .in_place = UINTPTR_MAX, .status_ignore = 1, .status_size = 5 * sizeof(int),
     .source_index = 2},
};

/* Where MPI stores a handle of either kind. */
union any_handle {
    void *pointer;
    int number;
};

/* Called by their PMPI_ names, which other tools do not count. */
#define FUNCTIONS(X)                                                                               \
    X(Initialized, int *)                                                                          \
    X(Finalized, int *)                                                                            \
    X(Get_library_version, char *, int *)                                                          \
    X(Comm_rank, mpi_handle, int *)                                                                \
    X(Comm_size, mpi_handle, int *)                                                                \
    X(Comm_remote_size, mpi_handle, int *)                                                         \
    X(Topo_test, mpi_handle, int *)                                                                \
    X(Cartdim_get, mpi_handle, int *)                                                              \
    X(Graph_neighbors_count, mpi_handle, int, int *)                                               \
    X(Dist_graph_neighbors_count, mpi_handle, int *, int *, int *)                                 \
    X(Type_size_x, mpi_handle, int64_t *)                                                          \
    X(Test_cancelled, const void *, int *)                                                         \
    X(Error_class, int, int *)                                                                     \
    X(Comm_test_inter, mpi_handle, int *)                                                          \
    X(Comm_group, mpi_handle, union any_handle *)                                                  \
    X(Comm_remote_group, mpi_handle, union any_handle *)                                           \
    X(Comm_get_name, mpi_handle, char *, int *)                                                    \
    X(Comm_create_keyval, mpi_abi_copy *, mpi_abi_delete *, int *, void *)                         \
    X(Comm_set_attr, mpi_handle, int, void *)                                                      \
    X(Comm_get_attr, mpi_handle, int, void **, int *)                                              \
    X(Group_size, mpi_handle, int *)                                                               \
    X(Group_translate_ranks, mpi_handle, int, const int *, mpi_handle, int *)                      \
    X(Group_free, union any_handle *)                                                              \
    X(Bcast, void *, int, mpi_handle, int, mpi_handle)                                             \
    X(Gather, const void *, int, mpi_handle, void *, int, mpi_handle, int, mpi_handle)             \
    X(Gatherv, const void *, int, mpi_handle, void *, const int *, const int *, mpi_handle, int,   \
      mpi_handle)

enum { VERSION_SIZE = 8192 }; /* MPICH's MPI_MAX_LIBRARY_VERSION_STRING, the larger of the two */

struct library {
    const struct mpi_abi *abi;
#define X(name, ...) int (*(name))(__VA_ARGS__);
    FUNCTIONS(X)
#undef X
    int (*Barrier)(mpi_handle);
    mpi_handle (*Comm_f2c)(int), (*Type_f2c)(int); /* only where handles are pointers */
    char version[VERSION_SIZE];
};

static const struct library *_Atomic mpi;

static bool find_functions(struct library *library) {
#define X(name, ...)                                                                               \
    library->name = symbols_find("PMPI_" #name);                                                   \
    if (!library->name) return false;
    FUNCTIONS(X)
#undef X
    library->Barrier = symbols_find("MPI_Barrier");
    if (!library->abi->pointers) return library->Barrier;
    library->Comm_f2c = symbols_find("PMPI_Comm_f2c");
    library->Type_f2c = symbols_find("PMPI_Type_f2c");
    return library->Barrier && library->Comm_f2c && library->Type_f2c;
}

static void describe(struct library *library) {
    char *text = library->version;
    int length = 0;
    if (library->Get_library_version(text, &length)) text[0] = '\0';
    text[strcspn(text, ",\n")] = '\0';
    for (char *tab = text; (tab = strchr(tab, '\t'));) *tab = ' ';
    /* "MPICH Version: 4.0.2" */
    char *word = strstr(text, " Version:");
    const char *rest = word ? word + strlen(" Version:") : NULL;
    if (word) memmove(word, rest, strlen(rest) + 1);
}

/* Takes no lock, because the dynamic loader's is taken inside: threads that race each build a table
 * and the first one to finish is kept. The exchange publishes the filled table, and pairs with the
 * load in mpi_abi_running(). */
static void find_library(void) {
    const struct mpi_abi *abi = NULL;
    for (size_t i = 0; !abi && i < sizeof abis / sizeof *abis; i++)
        if (symbols_find(abis[i].symbol)) abi = &abis[i];
    struct library *library = abi ? calloc(1, sizeof *library) : NULL;
    if (!library) return;
    library->abi = abi;
    if (find_functions(library)) {
        describe(library);
        const struct library *none = NULL;
        if (atomic_compare_exchange_strong(&mpi, &none, library)) return;
    }
    free(library);
}

const struct mpi_abi *mpi_abi_constants(void) {
    if (!mpi) find_library();
    return mpi ? mpi->abi : NULL;
}

bool mpi_abi_running(void) {
    if (!mpi) find_library();
    int started = 0, ended = 0;
    return mpi && !mpi->Initialized(&started) && started && !mpi->Finalized(&ended) && !ended;
}

const char *mpi_abi_library(void) {
    return mpi->version;
}

mpi_handle mpi_abi_from_fortran(int comm) {
    return mpi->abi->pointers ? mpi->Comm_f2c(comm) : (mpi_handle)comm;
}

mpi_handle mpi_abi_world(void) {
    return mpi_abi_from_fortran(mpi->abi->world);
}

mpi_handle mpi_abi_load(const void *comm) {
    return mpi_abi_handle_in(mpi->abi, comm, 0);
}

bool mpi_abi_is_null(mpi_handle comm) {
    /* The upper half of the register that carried an int is undefined. */
    if (!mpi->abi->pointers) return (int)comm == mpi->abi->null;
    return !comm || comm == mpi->Comm_f2c(mpi->abi->null);
}

int mpi_abi_rank(mpi_handle comm) {
    int rank = -1;
    return mpi->Comm_rank(comm, &rank) ? -1 : rank;
}

int mpi_abi_size(mpi_handle comm) {
    int size = -1;
    return mpi->Comm_size(comm, &size) ? -1 : size;
}

static int to_errno(int mpi_error) {
    return mpi_error ? -EIO : 0;
}

static mpi_handle byte_type(void) {
    int byte = mpi->abi->byte;
    return mpi->abi->pointers ? mpi->Type_f2c(byte) : (mpi_handle)byte;
}

int mpi_abi_barrier(mpi_handle comm) {
    return to_errno(mpi->Barrier(comm));
}

int mpi_abi_broadcast(mpi_handle comm, void *data, size_t size) {
    if (size > INT_MAX) return -E2BIG;
    return to_errno(mpi->Bcast(data, (int)size, byte_type(), 0, comm));
}

/* Gives every rank the root's error, so that all of them give up together. */
static int share_error(mpi_handle comm, int error) {
    int roots = error;
    int failure = mpi_abi_broadcast(comm, &roots, sizeof roots);
    if (error) return error;
    return failure ? failure : roots;
}

static int make_room(struct mpi_gathered *all, const int *sizes, int ranks) {
    for (int rank = 0; rank < ranks; rank++) {
        if (sizes[rank] < 0 || sizes[rank] > INT_MAX - all->offsets[rank]) return -E2BIG;
        all->offsets[rank + 1] = all->offsets[rank] + sizes[rank];
    }
    all->data = malloc((size_t)all->offsets[ranks] + 1);
    return all->data ? 0 : -ENOMEM;
}

int mpi_abi_gather(mpi_handle comm, const void *data, size_t size, struct mpi_gathered *all) {
    *all = (struct mpi_gathered){0};
    int ranks = mpi_abi_size(comm), mine = size > INT_MAX ? -1 : (int)size;
    if (ranks < 1) return -EIO;
    bool root = mpi_abi_rank(comm) == 0;
    mpi_handle byte = byte_type();
    int *sizes = root ? calloc(ranks, sizeof *sizes) : NULL;
    if (root) all->offsets = calloc((size_t)ranks + 1, sizeof *all->offsets);

    int error = share_error(comm, root && !(sizes && all->offsets) ? -ENOMEM : 0);
    if (!error)
        error = to_errno(mpi->Gather(&mine, sizeof mine, byte, sizes, sizeof mine, byte, 0, comm));
    if (!error) error = share_error(comm, root ? make_room(all, sizes, ranks) : 0);
    if (!error)
        error =
            to_errno(mpi->Gatherv(data, mine, byte, all->data, sizes, all->offsets, byte, 0, comm));
    free(sizes);
    return error;
}

int mpi_abi_shape(mpi_handle comm, struct mpi_shape *shape) {
    int inter = 0;
    if (mpi->Comm_test_inter(comm, &inter)) return -EIO;
    *shape = (struct mpi_shape){mpi_abi_rank(comm), mpi_abi_size(comm), .inter = inter};
    shape->peers = shape->size;
    return to_errno(shape->rank < 0 || (inter && mpi->Comm_remote_size(comm, &shape->peers)));
}

int mpi_abi_neighbours(mpi_handle comm, bool outgoing) {
    int topology = -1, in = 0, out = 0, weighted;
    if (mpi->Topo_test(comm, &topology) || topology < 0) return 0; /* MPI_UNDEFINED */
    if (topology == mpi->abi->cartesian) return mpi->Cartdim_get(comm, &out) ? 0 : 2 * out;
    if (topology == mpi->abi->graph)
        return mpi->Graph_neighbors_count(comm, mpi_abi_rank(comm), &out) ? 0 : out;
    if (mpi->Dist_graph_neighbors_count(comm, &in, &out, &weighted)) return 0;
    return outgoing ? out : in;
}

uint64_t mpi_abi_type_size(mpi_handle type) {
    int64_t size = 0;
    return mpi->Type_size_x(type, &size) || size < 0 ? 0 : (uint64_t)size;
}

bool mpi_abi_cancelled(const void *status) {
    int cancelled = 0;
    return !mpi->Test_cancelled(status, &cancelled) && cancelled;
}

bool mpi_abi_is_truncation(int mpi_error) {
    int class = 0;
    return !mpi->Error_class(mpi_error, &class) && class == mpi->abi->error_truncate;
}

static int translate(mpi_handle group, int count, int *ranks) {
    int *own = calloc(count, sizeof *own);
    if (!own) return -ENOMEM;
    for (int i = 0; i < count; i++) own[i] = ranks[i] = i;
    union any_handle world;
    int error = to_errno(mpi->Comm_group(mpi_abi_world(), &world));
    if (!error) {
        /* Open MPI takes time quadratic in the ranks here, so spare the world and its copies. */
        if (group != mpi_abi_load(&world))
            error = to_errno(
                mpi->Group_translate_ranks(group, count, own, mpi_abi_load(&world), ranks));
        mpi->Group_free(&world);
    }
    free(own);
    for (int i = 0; !error && i < count; i++)
        if (ranks[i] < 0) error = -ESRCH; /* MPI_UNDEFINED */
    return error;
}

int mpi_abi_members(mpi_handle comm, bool remote, int **ranks, int *count) {
    *ranks = NULL;
    *count = 0;
    int inter = 0, size = 0;
    if (remote && mpi->Comm_test_inter(comm, &inter)) return -EIO;
    if (remote && !inter) return 0;
    union any_handle group;
    if ((remote ? mpi->Comm_remote_group : mpi->Comm_group)(comm, &group)) return -EIO;
    int error = to_errno(mpi->Group_size(mpi_abi_load(&group), &size) || size < 1);
    int *found = error ? NULL : calloc(size, sizeof *found);
    if (!error) error = found ? translate(mpi_abi_load(&group), size, found) : -ENOMEM;
    mpi->Group_free(&group);
    if (error) {
        free(found);
        return error;
    }
    *ranks = found;
    *count = size;
    return 0;
}

void mpi_abi_name(mpi_handle comm, char name[MPI_ABI_NAME_SIZE]) {
    int length = 0;
    if (mpi->Comm_get_name(comm, name, &length)) name[0] = '\0';
}

int mpi_abi_create_key(mpi_abi_copy *copy, mpi_abi_delete *delete, int *key) {
    return to_errno(mpi->Comm_create_keyval(copy, delete, key, NULL));
}

int mpi_abi_set_attribute(mpi_handle comm, int key, void *value) {
    return to_errno(mpi->Comm_set_attr(comm, key, value));
}

void *mpi_abi_attribute(mpi_handle comm, int key) {
    void *value = NULL;
    int found = 0;
    return !mpi->Comm_get_attr(comm, key, &value, &found) && found ? value : NULL;
}
