/* What the threads did outside traced calls, estimated from samples: the result of host_analysis.
 * It covers the timeline of each trace. Figures are summed over processes. */
#pragma once

#include "analyzer/model/model.h"

#include <glib.h>

#define HOST_FIGURES(X)                                                                            \
    X(running_ns)     /* not blocked */                                                            \
    X(blocked_ns)     /* sleeping, or waiting for a file, a lock or another thread */              \
    X(device_idle_ns) /* of both: a device had no work, and this thread gave it the next */        \
    X(system_ns)      /* of running_ns: in the operating system */                                 \
    X(preempted_ns)   /* of running_ns: waiting for a core */                                      \
    X(standby_ns) /* of blocked_ns: in a thread, not the main one, that makes no traced call */    \
    /* Of PART_REST: each stretch of it goes to the thread that made the next traced call. */      \
    X(rest_running_ns)                                                                             \
    X(rest_blocked_ns)

struct host_figures {
#define X(name) uint64_t name;
    HOST_FIGURES(X)
#undef X
};

struct host_row {
    const struct stack *stack;
    const struct thread *thread;
    const struct stack *before; /* of a gap: the stack of the command that ended it; else NULL */
    struct host_figures figures;
};

enum host_list {
    HOST_PROGRAM, /* the program's threads */
    HOST_GAPS,    /* of that, the time in which a device was idle, for each device that was */
    HOST_DRIVER,  /* the threads of a driver or an MPI library, with the empty stack */
    HOST_LISTS
};

struct host_sampling {
    uint64_t processes;         /* that were sampled */
    uint64_t rate;              /* the highest of theirs */
    uint64_t unsampled_ns;      /* from their start to that of sampling */
    uint64_t lost;              /* samples */
    uint64_t rest_in_calls_ns;  /* of PART_REST: in calls that are only counted, or in the tracer */
    uint64_t refused;           /* processes that could not be sampled */
    const char *mode, *refusal; /* interned; or NULL */
};

struct host_time {
    struct host_sampling sampling;
    GPtrArray *rows[HOST_LISTS]; /* struct host_row; once concluded, the most time first */
    GHashTable *indexes[HOST_LISTS];
};

struct host_time *host_time_new(void);
void host_time_free(void *host);
void host_time_merge(void *into, void *from);
void host_time_sort(struct host_time *host);

/* Finds or adds the row with the key of `like`, and adds its figures. */
struct host_row *host_time_add(struct host_time *host, enum host_list list,
                               const struct host_row *like);

void host_figures_add(struct host_figures *into, const struct host_figures *from);

static inline uint64_t host_total_ns(const struct host_figures *figures) {
    return figures->running_ns + figures->blocked_ns;
}

static inline uint64_t host_period_ns(const struct host_time *host) {
    return 1000000000 / MAX(host->sampling.rate, 1);
}
