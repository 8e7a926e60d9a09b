/* The program and libraries that are loaded, and noticing when one goes. Any thread may call. */
#pragma once

#include "preload/base/tracer.h"

struct module {
    uintptr_t start, end, load_bias;
    uint32_t id;
    bool hidden;       /* left out of stacks: clprof itself, and see modules_hide() */
    bool is_announced; /* to the back ends */
};

/* Returns false for an address in no module. Defines the module when it is new. */
bool modules_find(uintptr_t address, struct module *module);

/* The same for an address on another thread's stack, whose module may go at any moment. The back
 * ends are not told of it. */
bool modules_find_quietly(uintptr_t address, struct module *module);

/* Calls `read` with the .eh_frame_hdr of the module at this address, if it has one. No library can
 * be unloaded meanwhile. */
void modules_read_unwind_table(uintptr_t address,
                               void (*read)(const uint8_t *header, void *context), void *context);

/* For a library that only passes calls on to the tracer. It is also kept loaded from now on. */
void modules_hide(const void *address);

INTERNAL _Atomic uint32_t modules_known_epoch, modules_unloading;
uint32_t modules_refresh_epoch(void);

/* Changes whenever a library is unloaded, after which nothing known about an address holds. */
static inline uint32_t modules_epoch(void) {
    /* Sees the epoch of a dlclose() that is over. Pairs with the decrement in close_library(). */
    if (atomic_load_explicit(&modules_unloading, memory_order_acquire))
        return modules_refresh_epoch();
    return atomic_load_explicit(&modules_known_epoch, memory_order_relaxed);
}

/* The C library's list of modules has a lock that fork() does not reset. These bracket code that
 * takes it, so that no child is made meanwhile. */
void modules_enter(void);
void modules_leave(void);

void modules_prepare(void);
void modules_before_fork(void);
void modules_after_fork_in_parent(void);
void modules_after_fork_in_child(void);
