/* What is done around one traced call in C, by the role and the letters of its row. */
#pragma once

#include "preload/mpi/batch.h"

/* Only `call.caller` and `arguments` need values beforehand. */
struct mpi_call {
    struct call call;
    struct arguments arguments;
    struct mpi_status status;
    struct batch batch;
};

/* Returns false when the call must be forwarded untouched, with no other step. Otherwise it may
 * change the arguments, and the call must be forwarded at once. */
bool steps_before(struct mpi_call *c);

void steps_after(struct mpi_call *c, int error);
