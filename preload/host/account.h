/* Turns what is seen of one thread into samples that account for all its time.
 *
 * A sample is a moment at which a stack was seen, and the time that it stands for. That is one
 * period, corrected towards the scheduler's own figures for the thread. Without those the states
 * would be biased, since the sampler gets a core more easily while the thread is blocked. */
#pragma once

#include "format/records.h"
#include "probe/sighting.h"

enum { ACCOUNT_SNAPSHOTS = 16 };

struct observation {
    uint64_t time_ns;
    uint32_t period_ns; /* of CPU time, for which a running one stands; 0 for the look's */
    uint32_t stack;
    bool in_call, in_kernel;
    bool is_early; /* the launcher's, which cannot tell without a stack whether it is in a call */
};

/* Starts as all zeros, except for `emit`. */
struct account {
    void (*emit)(struct account *account, const struct host_sample_record *sample);
    bool has_no_stacks; /* then looks are enough, and equal samples are joined in any state */

    struct sighting last;
    int64_t owed_ns[HOST_BLOCKED + 1]; /* measured, less given out; HOST_KERNEL is not used */
    /* Taken as a wait for a core before the scheduler has counted it: all, and since it last ran.
     */
    int64_t advanced_ns, waiting_ns;
    struct observation fresh[ACCOUNT_SNAPSHOTS], running, blocked; /* the latter two: the latest */
    unsigned fresh_count;
    uint64_t unseen_ns, earlier_unseen_ns; /* CPU time since `running`, and up to it */
    struct host_sample_record open;        /* not yet emitted, unless its duration is 0 */
};

/* For a thread that was running at some moment since the previous look. */
void account_add_running(struct account *account, struct observation seen);

/* `seen` has the stack of a SEEN_BLOCKED. Of a SEEN_RUNNABLE only its flags are used. Returns
 * whether the look was needless: the thread stayed blocked, or its snapshots told all. */
bool account_add_look(struct account *account, const struct sighting *look,
                      struct observation seen);

/* Gives out and emits all time up to the latest look. */
void account_flush(struct account *account);
