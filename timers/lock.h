/* The engine's lock, and how it survives fork(). Nothing that can block or call back runs under it.
 *
 * It is not held across fork(), where it could deadlock with the program's own fork handlers. A
 * child can therefore find a table in the middle of a change, so each table either publishes a new
 * entry with a single store, after engine_fork_fence(), or is emptied in the child. */
#pragma once

#include <stdatomic.h>

void engine_lock(void);
void engine_unlock(void);

/* Like pthread_atfork(NULL, NULL, handler), for one handler, which must not take the lock. A child
 * handler that the program registered earlier would run before ours, and may use the timers. So the
 * handler also runs ahead of its turn if the child calls engine_lock() or engine_check_fork(). */
void engine_at_fork(void (*handler)(void));
void engine_check_fork(void);

/* Keeps the stores that fill an entry ahead of the store that publishes it. The reader is a forked
 * child. A fork stops other threads between two instructions, as a signal does, so only the
 * compiler could reorder them. */
static inline void engine_fork_fence(void) {
    atomic_signal_fence(memory_order_release);
}
