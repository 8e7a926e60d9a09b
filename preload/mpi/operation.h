/* What one call has begun, until its messages can be written. For a thread inside the tracer. */
#pragma once

#include "preload/core/call.h"
#include "preload/mpi/communicators.h"
#include "preload/mpi/functions.h"

struct operation {
    /* A send or collective, and a receive or probe. See struct message_record. */
    struct half {
        bool present;
        uint8_t kind;
        uint32_t peer;
        uint64_t number;
    } out, in;
    uint64_t bytes;
    uint32_t communicator;
    bool any_tag, cancelled;
    struct communicator *sources; /* held, if any source will do */

    uint32_t thread;
    uint32_t gap; /* see struct ring_message */
    uint64_t posted_ticks;
};

/* For a call that has succeeded. A collective is counted here. */
void operation_describe(struct operation *operation, const struct arguments *a);

/* Frees what that has taken. */
static inline void operation_clear(struct operation *operation) {
    if (operation->sources) communicator_release(operation->sources);
}

static inline bool operation_is_empty(const struct operation *operation) {
    return !operation->out.present && !operation->in.present;
}

static inline bool operation_has_wildcard(const struct operation *operation) {
    return operation->any_tag || operation->sources;
}

void operation_post(struct operation *operation, const struct call *call);

/* Puts the status's source and tag in place of wildcards. False if it has none. */
bool operation_resolve(struct operation *operation, const struct mpi_abi *abi, const void *status);

/* Writes its messages. `done` is the call that completed it, which has been recorded, or NULL. */
void operation_record(const struct operation *operation, const struct call *done);
