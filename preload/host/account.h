/* Turns the looks at one thread into samples that account for all its time.
 *
 * Each look gives the time since the previous one to the state that it finds. That alone would be
 * biased, since the sampler gets a core more easily when the thread is blocked. So a state that has
 * fallen behind the scheduler's own figures is paid first. */
#pragma once

#include "format/records.h"
#include "probe/sighting.h"

enum { ACCOUNT_SNAPSHOTS = 8 };

/* What a stack has shown. */
struct whereabouts {
    uint32_t stack;
    bool in_call, in_kernel;
    bool is_current; /* it is from a look, not from a snapshot that can grow stale */
};

/* Starts as all zeros, except for `emit`. */
struct account {
    void (*emit)(struct account *account, const struct host_sample_record *sample);
    bool has_no_stacks;

    struct whereabouts blocked; /* the latest; for the caller to set before a look */

    struct sighting last;
    int64_t owed_ns[HOST_BLOCKED + 1]; /* measured, less given out; HOST_KERNEL is not used */
    int64_t waiting_ns; /* of a wait for a core that the scheduler has yet to count */
    struct whereabouts running[ACCOUNT_SNAPSHOTS]; /* newest first */
    unsigned new_snapshots;
    uint64_t snapshot_ns, unsampled_ns; /* when the latest was taken, and the CPU time since */
    struct host_sample_record open;     /* not yet emitted, unless its duration is 0 */
};

void account_add_snapshot(struct account *account, uint64_t time_ns, struct whereabouts found);

/* For a running thread whose stack a look has shown, as it does Python's. */
void account_set_running(struct account *account, uint32_t stack, bool in_call);

/* From now on there are only states, and equal samples are joined in all of them. */
void account_drop_stacks(struct account *account);

void account_add_look(struct account *account, const struct sighting *look);

/* Emits the sample that is held back for joining. */
void account_flush(struct account *account);
