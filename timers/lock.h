/* The engine's only lock. Nothing that can block or call back runs under it.
 *
 * It is not held across fork(), where it could deadlock with the program's own fork handlers. So a
 * child can find a table in the middle of a change. Each either takes in an entry with one store,
 * after engine_complete_entry(), or is emptied in the child. */
#ifndef CLPROF_TIMERS_LOCK_H
#define CLPROF_TIMERS_LOCK_H

#include <stdatomic.h>

void engine_lock(void);
void engine_unlock(void);

/* In a forked child, where the thread that held it may be gone. */
void engine_forget_lock(void);

/* A fork catches other threads between two instructions, as a signal does, so only the compiler
 * could move the store that publishes an entry before those that fill it. */
static inline void engine_complete_entry(void) {
    atomic_signal_fence(memory_order_release);
}

#endif
