/* A profile: totals by site and thread, over one trace or many. Its size depends on the number of
 * distinct things, never on the number of commands. All figures are integers, so that profiles
 * merge to the same result in any order. */
#ifndef CLPROF_ANALYZER_PROFILE_PROFILE_H
#define CLPROF_ANALYZER_PROFILE_PROFILE_H

#include "analyzer/trace/trace.h"
#include "format/total.h"

/* The figures that merge by addition. */
#define FIGURE_SUMS(X)                                                                             \
    X(calls)        /* of the function, errors included */                                         \
    X(errors)       /* calls that returned an error */                                             \
    X(host_ns)      /* inside those calls */                                                       \
    X(count)        /* commands enqueued successfully; for a host call, the calls */               \
    X(untimed)      /* of count: enqueued with no event */                                         \
    X(failed)       /* of count: ended with an error status */                                     \
    X(invalid)      /* of count: stamps that make no sense */                                      \
    X(unfinished)   /* of count: pending when the trace ends */                                    \
    X(bytes)        /* moved, allocated or released */                                             \
    X(delay_ns)     /* START less QUEUED of the timed commands, stalls included */                 \
    X(stall_ns)     /* the driver's stalls before launches, filled in by an analysis */            \
    X(first_count)  /* first timed commands: one for each site, thread and process */              \
    X(first_ns)     /* their durations, which `time` includes */                                   \
    X(estimated)    /* of untimed: those whose site has timed commands to estimate from */         \
    X(estimated_ns) /* their estimated time */

struct figures {
#define X(name) uint64_t name;
    FIGURE_SUMS(X)
#undef X
    uint64_t min_rate, max_rate; /* bytes a second, of single transfers in the timeline; or 0 */
    uint64_t order;              /* the lowest site id, which tells what was used first */
    unsigned __int128 margin_squared; /* see figures_margin_ns() */
    struct total time; /* device durations of timed commands; host durations of host calls */
};

void figures_merge(struct figures *into, const struct figures *from);
/* The same without the histogram. */
void figures_add(struct figures *into, const struct figures *from);

/* Measured plus estimated time. Mark it as an estimate wherever `estimated` is not 0. */
static inline uint64_t figures_total_ns(const struct figures *figures) {
    return figures->time.sum_ns + figures->estimated_ns;
}

uint64_t figures_mean_ns(const struct figures *figures);

/* The time between enqueue and start, summed, without the driver's stalls. */
static inline uint64_t figures_queue_delay_ns(const struct figures *figures) {
    return figures->delay_ns - MIN(figures->delay_ns, figures->stall_ns);
}

void figures_note_rate(struct figures *figures, uint64_t bytes, uint64_t duration_ns);

/* Half the width of the 95% interval around figures_total_ns(). */
uint64_t figures_margin_ns(const struct figures *figures);

/* A typical duration: the mean without first launches, and without a fifth at each end. */
uint64_t figures_steady_ns(const struct figures *figures);
/* Half the width of its 95% interval, where commands went untimed. */
uint64_t figures_steady_margin_ns(const struct figures *figures);

struct row {
    const struct site *site;
    const struct thread *thread;
    struct figures figures;
    GPtrArray *members; /* of a group: the rows that it sums, which it does not own */
};

/* A function's calls that have no site. */
struct function_row {
    const char *name;
    uint64_t count, errors, total_ns;
};

struct memory_row {
    const struct buffer *buffer;
    int64_t allocated, allocated_bytes;
    uint64_t freed, freed_bytes, largest_bytes;
    /* Still held at the end of processes that ended in order. Views hold nothing. */
    uint64_t leaked, leaked_bytes;
};

void function_row_add(struct function_row *into, const struct function_row *from);
void memory_row_add(struct memory_row *into, const struct memory_row *from);

/* Commands that had not finished, or a thread that was inside a call, when a trace ended. */
struct unfinished {
    const struct site *site; /* for a blocked thread, only its function and stack */
    const struct thread *thread;
    uint64_t count; /* 0 for a blocked thread */
    uint64_t age_ns;
};

#define PROCESS_FIGURES(X)                                                                         \
    X(wall_ns)      /* from identity.start_ns to the last thing recorded */                        \
    X(user_ns)      /* CPU time */                                                                 \
    X(system_ns)    /* CPU time */                                                                 \
    X(collector_ns) /* CPU time of the tracer's own threads */                                     \
    X(overhead_ns)  /* estimated time of the tracer on the program's threads */                    \
    X(peak_bytes)   /* of device memory */                                                         \
    X(commands)     /* whatever the filters say */                                                 \
    X(summed)       /* commands and calls that are in totals, and not in the timeline */           \
    X(lost_records) /* by the tracer, or unreadable */                                             \
    X(damaged_chunks)                                                                              \
    X(over_budget_ns) /* time with totals only, past CLPROF_MAX_SIZE */                            \
    X(stalled_ns)     /* time with totals only, because writes did not go through */               \
    X(paused_ns)      /* time in which nothing but memory was recorded */                          \
    X(routes)         /* enum route */

struct process {
    struct identity identity;
#define X(name) uint64_t name;
    PROCESS_FIGURES(X)
#undef X
    bool complete;      /* it ended in order */
    GArray *unfinished; /* struct unfinished */
};

enum { MAX_ANALYSES = 8 };

/* Arrays own their elements. profile_sort() puts them in an order that depends on content only. */
struct profile {
    GPtrArray *processes;        /* struct process, by rank, then start */
    GPtrArray *rows;             /* struct row: only what passed the filters */
    GPtrArray *functions;        /* struct function_row */
    GPtrArray *memory;           /* struct memory_row */
    GPtrArray *warnings;         /* interned sentences, each once */
    void *results[MAX_ANALYSES]; /* see profile_result() */
    struct json_t *document;     /* the JSON profile that this was loaded from, or NULL */
    bool from_json;              /* some of it has no trace to read again */
    GHashTable *row_index, *function_index, *memory_index, *warning_index, *labels;
};

struct profile *profile_new(void);
void profile_free(struct profile *profile);

/* Frees `from`. */
void profile_merge(struct profile *into, struct profile *from);

/* Also gives kernels and devices their labels. */
void profile_sort(struct profile *profile);
void profile_label(struct profile *profile);

/* Each finds its entry, or adds an empty one. */
struct row *profile_row(struct profile *profile, const struct site *site,
                        const struct thread *thread);
struct function_row *profile_function(struct profile *profile, const char *interned_name);
struct memory_row *profile_memory(struct profile *profile, const struct buffer *buffer);

struct process *profile_add_process(struct profile *profile, const struct identity *identity);

/* A whole sentence. Warnings go to stderr and into the JSON document. */
void profile_warn(struct profile *profile, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* After profile_sort(): the name, with what tells it from its namesakes, as in "KF [OP_MUL]". */
const char *kernel_label(const struct profile *profile, const struct kernel *kernel);
const char *device_label(const struct profile *profile, const struct device *device);
/* site_name(), with a kernel's label for its name. */
const char *site_label(const struct profile *profile, const struct site *site);

/* Of the longest process. */
uint64_t profile_wall_ns(const struct profile *profile);

/* The figures of all processes added up; but the highest peak, and no identity or rows. */
struct process profile_process_sum(const struct profile *profile);

/* For g_ptr_array_sort() over strings. */
int text_order(const void *left, const void *right);

/* Calls of each function, with a site or not: struct function_row, largest total first. */
GPtrArray *profile_calls(const struct profile *profile);

/* The memory rows that hold memory of their own, leaks first, then by bytes; not copies. */
GPtrArray *profile_buffers(const struct profile *profile);

/* The devices that rows name, in order. */
GPtrArray *profile_devices(const struct profile *profile);

/* ---- Groups of rows ---- */

enum row_set {
    ROWS_KERNELS = 1,
    ROWS_TRANSFERS = 2,
    ROWS_OTHER_COMMANDS = 4, /* markers too */
    ROWS_BUILDS = 8,
    ROWS_OTHER_CALLS = 16,
    ROWS_WORK = ROWS_KERNELS | ROWS_TRANSFERS,
    ROWS_COMMANDS = ROWS_WORK | ROWS_OTHER_COMMANDS,
    ROWS_CALLS = ROWS_BUILDS | ROWS_OTHER_CALLS,
    ROWS_ALL = ROWS_COMMANDS | ROWS_CALLS,
};

enum row_set op_row_set(uint32_t op);

enum row_key {
    BY_OP = 1 << 0,
    BY_FUNCTION = 1 << 1,
    BY_KERNEL = 1 << 2,
    BY_DEVICE = 1 << 3,
    BY_SIZE = 1 << 4,
    BY_STACK = 1 << 5,
    BY_USER_LINE = 1 << 6, /* a stack of the user's frame, then the library's entry point if any */
    BY_REGION = 1 << 7,
    BY_BUFFER = 1 << 8, /* named buffers by name alone */
    BY_PROGRAM = 1 << 9,
    BY_THREAD = 1 << 10,
    BY_NAME = 1 << 11,        /* whatever site_label() needs */
    BY_BUFFER_TEXT = 1 << 12, /* a buffer whose name is the buffer_text() of the rows */
};

/* Sums the rows in `set` that agree in `keys`. Returns rows, largest total first, whose site and
 * thread hold only those keys (the rest is NULL or 0); free them with g_ptr_array_unref(). */
GPtrArray *rows_group(const GPtrArray *rows, unsigned set, unsigned keys);
void rows_sort(GPtrArray *rows, enum sort_order order);

/* The most local and private memory, and the largest preferred multiple, among a group's sites. */
struct site group_resources(const struct row *group);

/* The sum of the rows in `set`, without a histogram: there is nothing to free, and no median. */
struct figures rows_sum(const GPtrArray *rows, unsigned set);

#endif
