/* Call stacks: capturing the current one, and giving each distinct one a number. */
#ifndef CLPROF_PRELOAD_STACK_STACK_H
#define CLPROF_PRELOAD_STACK_STACK_H

#include "preload/intern.h"
#include "preload/thread.h"

/* Where the program called in. */
struct caller {
    void *frame, *address;
};

/* To be evaluated in the function that the program called, which must not return, nor make a tail
 * call, while the value is in use. */
#define CALLER ((struct caller){__builtin_frame_address(0), __builtin_return_address(0)})

/* Lives for ever. When a library replaces another, the same addresses can get another id. */
struct stack {
    struct interned entry;
    _Atomic uint32_t id, epoch;
    /* The key. */
    uint32_t count, cut;
    uintptr_t addresses[]; /* return addresses, innermost first */
};

/* A frame as in struct stack_record. */
struct frame {
    uint32_t module;
    uint64_t value;
};

/* The id of the calling thread's stack, with Python's frames if it has any; 0 for none. */
uint32_t stack_capture(struct thread *thread, const struct caller *caller);

/* The frame of a return address. False for one in clprof or the ICD loader, which no stack shows.
 * Slow: it asks the dynamic loader. */
bool stack_frame_at(uintptr_t address, struct frame *frame);

/* The id of a stack with these frames, innermost first; cut to CLPROF_STACK_DEPTH. Slow. */
uint32_t stack_define(const struct frame *frames, size_t count, bool cut);

/* For a state that passes to another thread. */
void stack_leave_thread(struct thread *thread);

#endif
