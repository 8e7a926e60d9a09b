/* The requests of one call that starts, completes or frees them. The steps, in the tracer:
 * batch_take() before the call, batch_settle() after it, and batch_finish() after its record. */
#pragma once

#include "preload/mpi/requests.h"

enum { SMALL_BATCH = 32 };

struct batch {
    int count;
    struct request **taken;
    struct request *completed; /* a list of those among them that have messages to write */
    struct request *small_taken[SMALL_BATCH];
    struct mpi_status small_statuses[SMALL_BATCH];
};

/* Where statuses are needed and the program ignores them, puts the batch's own in the arguments. */
void batch_take(struct batch *batch, const struct arguments *a);

/* Notes what the call has done to them. Returns the bytes of the sends that it started. */
uint64_t batch_settle(struct batch *batch, const struct arguments *a, const struct call *call,
                      int error);

void batch_finish(struct batch *batch, const struct call *call);
