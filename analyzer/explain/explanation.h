/* Where the time went: the result of explain_analysis. It covers the timeline of each trace, not
 * what is only in totals. Figures are summed over processes unless their comment says otherwise. */
#pragma once

#include "analyzer/model/model.h"

#include <glib.h>

/* X(NAME, key): what the thread that ended a gap in a device's work did during that gap. */
#define CAUSES(X)                                                                                  \
    X(BUILD, "build_ns")                                                                           \
    X(MPI, "mpi_ns")                                                                               \
    X(CALL, "calls_ns")    /* creating and releasing contexts, queues, programs and buffers */     \
    X(WAIT, "wait_ns")     /* still in a wait, before the enqueue */                               \
    X(LAUNCH, "launch_ns") /* in an enqueue call, or the command had not started */                \
    X(OWN, "own_ns")       /* none of these */

/* X(NAME, key): each moment of a process counts for the first of these that applies. */
#define PARTS(X)                                                                                   \
    X(KERNELS, "kernels_ns")                                                                       \
    X(TRANSFERS, "transfers_ns")                                                                   \
    X(UNRECORDED, "unrecorded_ns")                                                                 \
    X(BUILD, "builds_ns")                                                                          \
    X(MPI, "mpi_ns")                                                                               \
    X(CREATE, "create_ns")                                                                         \
    X(DESTROY, "release_ns")                                                                       \
    X(MEMORY, "memory_ns")                                                                         \
    X(STALL, "stall_ns")                                                                           \
    X(LAUNCH, "launch_ns") /* launching and waiting, with no device at work */                     \
    X(UNFINISHED, "unfinished_ns")                                                                 \
    X(REST, "rest_ns")

#define X(name, key) CAUSE_##name,
enum cause { CAUSES(X) CAUSE_COUNT };
#undef X
#define X(name, key) PART_##name,
enum part { PARTS(X) PART_COUNT };
#undef X

/* The structs of figures below hold nothing but uint64_t, and merge by addition. */
#define FIGURE_WORDS(figures) (sizeof(figures) / sizeof(uint64_t))

/* What the order of events tells about one site. */
struct site_figures {
    uint64_t gaps, idle_ns[CAUSE_COUNT]; /* that its commands ended; without stalls */
    uint64_t longest_own_ns;             /* in one gap of each process */
    uint64_t after_lone_wait_ns;         /* of that idle time, what is in a wait's lone_wait_ns */
    uint64_t stall_ns;
    uint64_t steady_count; /* commands or calls in the repeating phase */
    /* Of a wait: those that covered one launch and nothing else, and the latency that followed.
     * Of a blocking read: the same for those that covered a few commands. */
    uint64_t lone_waits, lone_wait_ns;
    /* Of a transfer: those right after one of the same kind, and their time with its latency. */
    uint64_t chained, chained_ns;
    /* Of a transfer: those with a kernel since the one before. */
    uint64_t between_kernels;
    /* Of a write or unmap: those that follow a kernel and then a read or map. */
    uint64_t round_trips, round_trip_own_ns, round_trip_transfer_ns;
    /* Of a build: those of a program that the process had built before. */
    uint64_t rebuilds, rebuild_ns;
};

struct site_blame {
    const struct site *site;
    const struct site *download; /* the read or map of a round trip, or NULL */
    struct site_figures figures;
};

#define NO_COMMAND "(no command)"

struct wait_blame {
    const struct site *wait;    /* a wait, a poll or a blocking command */
    const struct site *command; /* waited for; NULL when the queue had had none */
    uint64_t total_ns;
};

/* On the device's own clock. Together these are its span, from its first work to its last. */
struct device_figures {
    uint64_t busy_ns, idle_ns, stall_ns;
    uint64_t unknown_ns; /* gaps in which a command without times may have run */
};

struct device_blame {
    const struct device *device;
    struct device_figures figures;
};

struct run_figures {
    uint64_t processes;
    uint64_t part_ns[PART_COUNT];        /* add up to the processes' wall time */
    uint64_t steady_part_ns[PART_COUNT]; /* of that, in the measured iterations */
    uint64_t untimed;                    /* commands in the timeline with no usable times */
    uint64_t untimed_wait_ns; /* waiting for those, beyond what launching them can take */
    uint64_t late;            /* events that could not be put in order */
    uint64_t clock_jumps;     /* times that a device's clock jumped against the host's */
};

enum { MAX_ITERATION_STARTS = 256 };

/* Of one process: the one with the most kernel time in its repeating phase. All 0 when none has
 * one. */
struct phases {
    uint64_t iterations, iteration_ns; /* on each of the threads */
    uint64_t threads;                  /* that run the loop side by side */
    uint64_t startup_ns, steady_ns, teardown_ns;
    /* The last iteration has no next one to mark its end, so these cover all but that one. */
    uint64_t commands, part_ns[PART_COUNT];
    /* What comes once in each: a command, call or, with an empty function, a region. NULL in a
     * profile of an earlier release. */
    const struct site *head;
    /* For timelines: the process, and on its clock the start of every `stride`th iteration. */
    uint64_t nonce, stride, start_count, starts_ns[MAX_ITERATION_STARTS];
};

struct explanation {
    struct run_figures run;
    struct phases phases;
    /* Once concluded, these are in order of most idle time, wait time, and device_compare(). */
    GPtrArray *sites;   /* struct site_blame: only what passed the filters */
    GPtrArray *waits;   /* struct wait_blame: the same; path_analysis fills it in */
    GPtrArray *devices; /* struct device_blame */
    GHashTable *site_index, *wait_index, *device_index;
};

struct explanation *explanation_new(void);
void explanation_free(void *explanation);
void explanation_merge(void *into, void *from);
void explanation_sort(struct explanation *explanation);

/* Each adds to its entry, which it makes if need be. */
void explanation_add_site(struct explanation *into, const struct site_blame *blame);
void explanation_add_device(struct explanation *into, const struct device_blame *blame);

/* Finds or adds the entry. */
struct wait_blame *explanation_wait(struct explanation *into, const struct site *wait,
                                    const struct site *command);

void site_blame_add(struct site_blame *into, const struct site_blame *from);

/* Blame summed by stack, largest first, without rows of no time. Free the arrays with
 * g_ptr_array_unref(). Sites hold only a stack, and what site_label() needs. */
GPtrArray *idle_by_stack(const struct explanation *explanation);
GPtrArray *waits_by_stack(const struct explanation *explanation);

uint64_t figures_idle_ns(const struct site_figures *figures);
uint64_t device_span_ns(const struct device_figures *figures);
uint64_t parts_sum_ns(const uint64_t part_ns[PART_COUNT]);

/* Interned sentences on what keeps the figures from being exact. */
GPtrArray *explanation_caveats(const struct explanation *explanation);
