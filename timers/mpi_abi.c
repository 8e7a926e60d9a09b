#include "timers/mpi_abi.h"

#include "timers/symbols.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Predefined handles as Fortran has them. Open MPI's C handles are addresses of variables, which
 * the executable may have copied, so they are obtained by conversion and not by name. */
struct abi {
    const char *symbol; /* that only programs built for this interface refer to */
    bool pointers;
    int world, null, byte;
};

static const struct abi abis[] = {
    {"ompi_mpi_comm_world", true, 0, 2, 1},
    {"MPIR_Dup_fn", false, 0x44000000, 0x04000000, 0x4c00010d},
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
    const struct abi *abi;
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
    const struct abi *abi = NULL;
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
    if (mpi->abi->pointers) return (mpi_handle)(*(void *const *)comm);
    return (mpi_handle)(*(const int *)comm);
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
