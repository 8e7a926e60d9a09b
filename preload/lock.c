#include "preload/lock.h"

#include "timers/clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SPINS = 2000, NAP_NS = 20000 };

bool lock_take_within(struct lock *lock, uint64_t limit_ns) {
    for (int i = 0; i < SPINS; i++)
        if (!atomic_load_explicit(&lock->taken, memory_order_relaxed) && lock_try(lock))
            return true;
    /* Sleeping, not yielding, lets a holder of lower priority run. */
    struct bell silent = {0};
    for (uint64_t start_ns = clock_read_ns(CLOCK_MONOTONIC); !lock_try(lock);) {
        if (clock_read_ns(CLOCK_MONOTONIC) - start_ns > limit_ns) return false;
        bell_wait(&silent, 0, NAP_NS);
    }
    return true;
}

void bell_ring(struct bell *bell) {
    atomic_fetch_add(&bell->rings, 1);
    syscall(SYS_futex, &bell->rings, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

void bell_wait(struct bell *bell, uint32_t seen, uint64_t limit_ns) {
    struct timespec limit = {(time_t)(limit_ns / 1000000000), (long)(limit_ns % 1000000000)};
    syscall(SYS_futex, &bell->rings, FUTEX_WAIT_PRIVATE, seen, &limit, NULL, 0);
}
