/* The requests that the program holds, by their handles. For any thread inside the tracer.
 *
 * A handle can be another thread's as soon as MPI has completed its request. So a request is taken
 * out before a call that may do so, and put back if it has not. One handle can also stand for many
 * requests: libraries have a constant for those that were complete at once. */
#pragma once

#include "preload/mpi/operation.h"

struct request {
    struct request *next;
    mpi_handle handle;
    const void *variable; /* in which the program got the handle */
    bool persistent, active;
    struct operation operation;
};

/* Stores a copy, which takes over the operation. */
void requests_add(struct request *request);

/* For each of the program's `count` handles, stores its request or NULL. */
void requests_take(const struct mpi_abi *abi, const void *handles, int count,
                   struct request **taken);

/* Frees those that are neither active nor persistent, and puts the others back. */
void requests_give_back(struct request **taken, int count);

void requests_cancel(mpi_handle handle);

/* Writes what is known of a request whose end will not be seen. */
void request_abandon(struct request *request);

/* As MPI ends, does so for all but receives, which may never have had a message. */
void requests_abandon_sends(void);
