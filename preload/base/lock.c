#include "preload/base/lock.h"

#include "timers/clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SPINS = 2000, RETRY_NS = 20000 };

bool lock_acquire_within(struct lock *lock, uint64_t timeout_ns) {
    for (int i = 0; i < SPINS; i++)
        if (!RELAXED_LOAD(lock->taken) && lock_try(lock)) return true;
    /* Sleeping lets a holder of lower priority go on, which yielding would not. */
    for (uint64_t start_ns = clock_read_ns(CLOCK_MONOTONIC); !lock_try(lock); sleep_ns(RETRY_NS))
        if (clock_read_ns(CLOCK_MONOTONIC) - start_ns > timeout_ns) return false;
    return true;
}

void futex_wake(struct futex *futex) {
    futex->sequence++;
    syscall(SYS_futex, &futex->sequence, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

void futex_wait(struct futex *futex, uint32_t sequence_seen, uint64_t timeout_ns) {
    struct timespec timeout = {(time_t)(timeout_ns / 1000000000), (long)(timeout_ns % 1000000000)};
    syscall(SYS_futex, &futex->sequence, FUTEX_WAIT_PRIVATE, sequence_seen, &timeout, NULL, 0);
}
