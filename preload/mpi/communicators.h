/* Names communicators in a way that all their members agree on, without a message between them.
 * To be called inside the tracer, by a thread whose MPI call has just succeeded. */
#pragma once

#include "timers/mpi_abi.h"

#include <stdatomic.h>

struct communicator {
    uint32_t id; /* of its definition */
    struct mpi_shape shape;
    uint32_t own_world_rank;
    int *world_ranks;              /* of the peers; NULL if they are the same */
    _Atomic uint64_t *collectives; /* how many it has had */

    /* For communicators.c. */
    uint32_t ordinal, children;
    atomic_bool described;
    _Atomic uint32_t references;
    struct shortcut *shortcut;
};

/* Once, as soon as MPI runs. */
void communicators_start(void);

/* After communicator_find(parent). `child` may be MPI_COMM_NULL. */
void communicator_derive(mpi_handle parent, mpi_handle child);

/* Valid until the program frees the communicator. NULL when its members cannot be named. */
struct communicator *communicator_find(mpi_handle comm);

/* Keeps it valid for longer. */
static inline struct communicator *communicator_hold(struct communicator *communicator) {
    communicator->references++;
    return communicator;
}

void communicator_release(struct communicator *communicator);

/* `peer` must be below shape.peers. */
static inline uint32_t communicator_world_rank(const struct communicator *communicator, int peer) {
    return (uint32_t)(communicator->world_ranks ? communicator->world_ranks[peer] : peer);
}
