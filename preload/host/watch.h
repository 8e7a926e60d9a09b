/* The threads that are sampled: from sightings of them to records in the sampler's ring. All of it
 * is for the sampler's thread. */
#pragma once

#include "preload/core/thread.h"
#include "preload/host/account.h"
#include "probe/perf.h"
#include "probe/probe.h"
#include "probe/python/scripts.h"

struct watch {
    struct account account;
    struct watch *next;
    struct thread_claim claim;
    enum thread_owner owner;
    char name[THREAD_NAME_SIZE];
    uint64_t samples;

    /* For a thread that runs Python. */
    uint64_t scripts_hash;    /* of its frames at the previous look */
    uint64_t snapshot_cpu_ns; /* at the latest look that came with a snapshot */
    bool was_in_kernel;       /* in that snapshot */

    /* Where its sightings come from. */
    struct probe probe;
    struct perf perf;
    struct timer *timer;
    uint64_t retry_ns; /* when next to see whether it can have snapshots */
};

/* Starts a watch if there is none. NULL for a thread of the tracer's, and when out of memory. */
struct watch *watch_of(pid_t tid);

/* Calls `visit` for each watch, and ends those for which it returns false. */
void watches_visit(bool (*visit)(struct watch *watch));

void watch_set_owner(struct watch *watch, enum thread_owner owner);

/* The steps of one look, in this order: the thread's Python frames, if it has any; its snapshots
 * since the previous look, for which this is a sighting_sink; and the look itself. A blocked
 * thread's stack is read in place unless it is given. The last returns whether that was needless.
 */
struct scripts *watch_scripts(void);
void watch_take_snapshot(void *watch, const struct sighting *seen, const uint8_t *stack);
bool watch_take_look(struct watch *watch, const struct sighting *look, const uint8_t *stack);

/* Samples are dropped while this is set. */
void watches_pause(bool paused);

/* Emits the samples that are held back. */
void watches_flush(void);

void watches_after_fork(void);
