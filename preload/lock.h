/* Locks and wake-ups on raw futexes. Unlike their pthread twins none is a cancellation point, a
 * wait can be bounded, and a forked child can reset them by storing zero. */
#ifndef CLPROF_PRELOAD_LOCK_H
#define CLPROF_PRELOAD_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define MILLISECONDS(count) ((uint64_t)(count)*1000000)

struct lock {
    atomic_bool taken;
};

static inline bool lock_try(struct lock *lock) {
    /* Pairs with the release in lock_drop(). */
    return !atomic_exchange_explicit(&lock->taken, true, memory_order_acquire);
}

/* Spins briefly, then sleeps between tries. False when the time ran out. */
bool lock_take_within(struct lock *lock, uint64_t limit_ns);

static inline void lock_take(struct lock *lock) {
    if (!lock_try(lock)) lock_take_within(lock, UINT64_MAX);
}

static inline void lock_drop(struct lock *lock) {
    atomic_store_explicit(&lock->taken, false, memory_order_release);
}

/* A counter to sleep on: read it, check what you wait for, then sleep unless it has moved.
 * Async-signal-safe; may change errno. */
struct bell {
    _Atomic uint32_t rings;
};

static inline uint32_t bell_read(struct bell *bell) {
    return atomic_load(&bell->rings);
}

void bell_ring(struct bell *bell);
void bell_wait(struct bell *bell, uint32_t seen, uint64_t limit_ns);

#endif
