/* The MPI library that the process has loaded, reached without mpi.h and without linking to it.
 * Knows the binary interfaces of Open MPI and of MPICH, which MPICH's derivatives share.
 *
 * Call mpi_abi_running() first: everything else may be used only while that is true, and only from
 * a thread that may call MPI. Functions that return int give 0 or a negative errno value. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A C handle: a pointer in Open MPI, an int in MPICH. Both travel in one register, so a function
 * that C programs call with an MPI_Comm can declare the parameter with this type. */
typedef uintptr_t mpi_handle;

/* What a library's mpi.h defines. */
struct mpi_abi {
    const char *symbol; /* that only programs built for this interface refer to */
    bool pointers;
    /* Predefined handles as Fortran has them. Open MPI's C handles are addresses of variables,
     * which the executable may have copied, so they are obtained by conversion and not by name. */
    int world, null, byte;
    int any_source, any_tag, root, error_truncate, cartesian, graph;
    uintptr_t in_place, status_ignore; /* the latter is MPI_STATUSES_IGNORE too */
    size_t status_size;
    int source_index; /* among the ints of a status; the tag's is the next */
};

/* Room for an MPI_Status of any of them. */
struct mpi_status {
    uint64_t words[3];
};

/* NULL while no known MPI is loaded. May be called at any time. */
const struct mpi_abi *mpi_abi_constants(void);

/* From a C array of handles of any kind. */
static inline mpi_handle mpi_abi_handle_in(const struct mpi_abi *abi, const void *array,
                                           int index) {
    if (abi->pointers) return (mpi_handle)((void *const *)array)[index];
    return (mpi_handle)((const int *)array)[index];
}

/* Whether a known MPI is loaded, initialised and not finalised. Any thread may call. Looks through
 * all loaded libraries each time until it finds an MPI, so keep it off hot paths. */
bool mpi_abi_running(void);

/* The first line of the library's description of itself. */
const char *mpi_abi_library(void);

mpi_handle mpi_abi_world(void);
mpi_handle mpi_abi_from_fortran(int comm);
/* The handle in a C variable, such as an MPI_Comm. */
mpi_handle mpi_abi_load(const void *comm);
bool mpi_abi_is_null(mpi_handle comm);

/* -1 on failure. */
int mpi_abi_rank(mpi_handle comm);
int mpi_abi_size(mpi_handle comm);

/* ---- Collective: for the timers' reports, never for the tracer. Rank 0 is the root. ---- */

/* Calls MPI_Barrier under its public name, so that profilers see it. */
int mpi_abi_barrier(mpi_handle comm);

int mpi_abi_broadcast(mpi_handle comm, void *data, size_t size);

/* Rank r's bytes are data[offsets[r]] up to data[offsets[r + 1]]. The caller frees both, also
 * after an error. */
struct mpi_gathered {
    char *data;
    int *offsets;
};

/* Sizes may differ between ranks. Fills `all` on the root and zeroes it elsewhere. When the root is
 * out of memory or the sum passes 2 GB, every rank gets the same error and none is left waiting. */
int mpi_abi_gather(mpi_handle comm, const void *data, size_t size, struct mpi_gathered *all);

/* ---- Local: no message is sent. ---- */

struct mpi_shape {
    int rank, size;
    int peers; /* the size again, or that of an intercommunicator's remote group */
    bool inter;
};

int mpi_abi_shape(mpi_handle comm, struct mpi_shape *shape);

/* How many the caller sends to, or else receives from, in the communicator's topology. */
int mpi_abi_neighbours(mpi_handle comm, bool outgoing);

/* 0 when it is not known. */
uint64_t mpi_abi_type_size(mpi_handle type);

bool mpi_abi_cancelled(const void *status);
bool mpi_abi_is_truncation(int mpi_error);

/* The world ranks of a communicator's own or remote group, for the caller to free. An
 * intracommunicator's remote group has none. -ESRCH: a member is outside this job's world. */
int mpi_abi_members(mpi_handle comm, bool remote, int **ranks, int *count);

enum { MPI_ABI_NAME_SIZE = 256 };
/* Empty when the communicator has no name. */
void mpi_abi_name(mpi_handle comm, char name[MPI_ABI_NAME_SIZE]);

/* MPI's attribute callbacks, run when a communicator is duplicated and when it is freed. */
typedef int mpi_abi_copy(mpi_handle comm, int key, void *extra, void *value, void **copy,
                         int *keep);
typedef int mpi_abi_delete(mpi_handle comm, int key, void *value, void *extra);

int mpi_abi_create_key(mpi_abi_copy *copy, mpi_abi_delete *delete, int *key);
int mpi_abi_set_attribute(mpi_handle comm, int key, void *value);
/* NULL when there is none. */
void *mpi_abi_attribute(mpi_handle comm, int key);
