/* Call stacks: capturing the current one, and giving each distinct one a number. */
#pragma once

#include "preload/base/intern.h"
#include "preload/base/tracer.h"
#include "preload/stack/walk.h"

/* What belongs to one thread at a time. It starts as all zeros. */
struct stack_state {
    pid_t tid;
    struct walker *walker;
    void *interpreter; /* for the hook's own use */
};

/* A native stack. It is never freed. When a library replaces another, the same addresses can get
 * another id. */
struct stack {
    struct interned entry;
    _Atomic uint32_t id, epoch;
    struct stack *_Atomic follower; /* that last took its place in a memo */
    /* The key. */
    uint32_t count, cut;
    uintptr_t addresses[]; /* return addresses, innermost first */
};

/* A frame as in struct stack_record. */
struct frame {
    uint32_t module;
    uint64_t value;
};

/* Ties the state to the calling thread. */
void stack_attach(struct stack_state *state);

/* The id of the calling thread's stack, or 0 for none. */
uint32_t stack_capture(struct stack_state *state, const struct caller *caller);

/* True if none of the next 128 frames outside the caller's has this return address. False also when
 * the caller has no unwind tables. Slow. */
bool stack_lacks(const void *address, const struct caller *caller);

/* The hook for an interpreter, set once one has been found. It gets each native stack, and returns
 * the id to record in its place, which it can make with the two functions below. */
typedef uint32_t stack_hook(struct stack_state *state, const struct stack *native);
INTERNAL stack_hook *_Atomic stack_interpreter_hook;

/* The frame of a return address. Returns false for one in a hidden module. Slow. */
bool stack_frame_at(uintptr_t address, struct frame *frame);

/* The id of a stack with these frames, innermost first; cut to CLPROF_STACK_DEPTH. Slow. */
uint32_t stack_define(const struct frame *frames, size_t count, bool cut);
