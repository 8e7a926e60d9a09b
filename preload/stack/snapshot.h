/* Unwinds the stack of another thread, from a snapshot or while it is blocked. No address that is
 * found there is trusted. For one thread only, the sampler's. */
#pragma once

#include "preload/stack/stack.h"
#include "probe/sighting.h"

enum { SNAPSHOT_MAX_FRAMES = TRACE_MAX_FRAMES };

/* Innermost first. */
struct sampled_stack {
    size_t count;
    bool cut;
    bool in_call;                             /* unwinding ended at a hidden frame */
    uintptr_t addresses[SNAPSHOT_MAX_FRAMES]; /* of the frames as they were unwound */
    struct frame frames[SNAPSHOT_MAX_FRAMES];
};

/* A sighting that brings no stack is taken to be of a thread that is blocked now. */
void snapshot_unwind(const struct sighting *seen, const uint8_t *bytes,
                     struct sampled_stack *stack);

/* The stack's id, with at most CLPROF_STACK_DEPTH frames; 0 if it has none. */
uint32_t snapshot_define(const struct sampled_stack *stack);
