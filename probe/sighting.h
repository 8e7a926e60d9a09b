/* What is learnt of a thread from outside it, before any stack is unwound. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

/* Of a running thread's stack. With its header, a sample of perf's then takes 32 kB. */
enum { SNAPSHOT_BYTES = 32768 - 64 };

enum sighting_kind {
    /* Snapshots, which the thread's CPU clock has set off. They have registers and a stack. */
    SEEN_RUNNING,
    SEEN_IN_KERNEL,
    /* Looks, made at regular times. They have the scheduler's figures. */
    SEEN_RUNNABLE,
    SEEN_BLOCKED,       /* has `pc` and `sp` too, unless they may not be read */
    SEEN_STILL_BLOCKED, /* it has not run since the previous look */
    /* Only in a spool, where they have other contents than a stack. */
    SEEN_SCRIPT_FRAME, /* gets the next number, from 1 */
    SEEN_SCRIPTS,      /* a struct scripts, of the look that follows */
};

struct sighting {
    pid_t tid;
    enum sighting_kind kind;
    uint64_t time_ns;
    uintptr_t pc, sp, bp;
    uint32_t stack_size; /* bytes from `sp` on that come with the sighting */
    uint32_t period_ns;  /* of looks; of a snapshot, if it stands for more CPU time than that */

    uint64_t cpu_ns, wait_ns, runs; /* so far: on a core, waiting for one, and turns on one */
    uint32_t lost;                  /* snapshots, since the previous look */
    bool misses_kernel;             /* a snapshot that falls due in the kernel is not taken */
};

typedef void sighting_sink(void *context, const struct sighting *seen, const uint8_t *stack);

static inline uint64_t sighting_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
