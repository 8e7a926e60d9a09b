/* Gives definitions their ids and queues them for the trace. Any thread may call. All of it takes a
 * lock or allocates, so callers keep the ids that they need often. An id of 0 means that memory or
 * ids ran out, which is counted as a loss. Ids stay valid in a forked child. */
#pragma once

#include "format/codec.h"

#include <stdatomic.h>

/* The id of the definition with this content, new or not. The record's own id must be 0. */
uint32_t define(const struct record *record);

/* The id of a source or log, which is stored once. */
uint32_t define_text(const char *text, size_t size);

/* A function that a back end traces, as a static variable. Only the name needs a value. */
struct function {
    const char *name;
    _Atomic uint32_t id;
};

uint32_t define_function(struct function *function);

static inline uint32_t function_id(struct function *function) {
    /* The definition has been queued by now. Pairs with the store in define_function(). */
    uint32_t id = atomic_load_explicit(&function->id, memory_order_acquire);
    return id ? id : define_function(function);
}

/* For definitions that their caller keeps distinct. They are queued as they are, and not kept. */
uint32_t definitions_new_id(enum record_kind kind);
void definitions_add(const struct record *record);

/* The highest id of this kind so far. */
uint32_t definitions_last_id(enum record_kind kind);

/* Hands over, oldest first, what has been queued since the last call. When the process is exiting
 * it frees nothing, because a signal may have interrupted malloc(). */
void definitions_take(void (*emit)(const struct record *record), bool exiting);

/* Queues again all that define() was given, for a forked child's own trace. */
void definitions_after_fork(void);
