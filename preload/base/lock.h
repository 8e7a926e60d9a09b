/* Locks and wake-ups on raw futexes. Unlike those of pthreads they are no cancellation points, a
 * wait can have a timeout, and a forked child can reset them by storing zero. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define MILLISECONDS(count) ((uint64_t)(count)*1000000)

/* For values whose order with other memory does not matter. */
#define RELAXED_LOAD(object) atomic_load_explicit(&(object), memory_order_relaxed)
#define RELAXED_STORE(object, value) atomic_store_explicit(&(object), value, memory_order_relaxed)

struct lock {
    atomic_bool taken;
};

static inline bool lock_try(struct lock *lock) {
    /* Sees what the previous holder wrote. Pairs with the release in lock_release(). */
    return !atomic_exchange_explicit(&lock->taken, true, memory_order_acquire);
}

/* Spins briefly, then sleeps between tries. Returns false when the time has run out. */
bool lock_acquire_within(struct lock *lock, uint64_t timeout_ns);

static inline void lock_acquire(struct lock *lock) {
    if (!lock_try(lock)) lock_acquire_within(lock, UINT64_MAX);
}

static inline void lock_release(struct lock *lock) {
    /* Publishes what the lock guards. Pairs with the acquire in lock_try(). */
    atomic_store_explicit(&lock->taken, false, memory_order_release);
}

/* A waiter reads the sequence, checks its condition, and then sleeps unless the sequence has moved.
 * A waker changes the condition first. These are async-signal-safe, and may change errno. */
struct futex {
    _Atomic uint32_t sequence;
};

void futex_wake(struct futex *futex);
void futex_wait(struct futex *futex, uint32_t sequence_seen, uint64_t timeout_ns);

/* Unlike nanosleep(), this is no cancellation point. */
static inline void sleep_ns(uint64_t duration_ns) {
    futex_wait(&(struct futex){0}, 0, duration_ns);
}
