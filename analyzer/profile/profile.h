/* A profile: totals by site and thread, over one trace or many. Its size depends on the number of
 * distinct sites, never on the number of commands. */
#pragma once

#include "analyzer/profile/analysis.h"
#include "analyzer/profile/figures.h"

struct row {
    const struct site *site;
    const struct thread *thread;
    struct figures figures;
    GPtrArray *members; /* of a group: the rows that it sums, which it does not own */
    /* From row_place(), and not in a group. */
    const struct stack *line, *callers; /* see lines_raise() and lines_callers() */
    const char *buffer;                 /* what tables call its site's buffer; or NULL */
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
    uint64_t peak_bytes; /* the most that was held at once, summed over processes */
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
    X(wall_ns)      /* from identity.start_ns to the last record */                                \
    X(user_ns)      /* CPU time */                                                                 \
    X(system_ns)    /* CPU time */                                                                 \
    X(collector_ns) /* CPU time of the tracer's own threads */                                     \
    X(overhead_ns)  /* estimated time of the tracer on the program's threads */                    \
    X(events_ns)    /* the driver's work for the events that the tracer added */                   \
    X(flags_ns)     /* the same for profiling flags */                                             \
    X(uncalibrated) /* 1 if those two are assumed for a device, not measured by the doctor */      \
    X(peak_bytes)   /* of device memory */                                                         \
    X(commands)     /* whatever the filters say */                                                 \
    X(summed)       /* commands and calls that are in totals, and not in the timeline */           \
    X(lost_records) /* by the tracer, or unreadable */                                             \
    X(damaged_chunks)                                                                              \
    X(over_budget_ns) /* time with totals only, past CLPROF_MAX_SIZE */                            \
    X(stalled_ns)     /* time with totals only, because writes did not go through */               \
    X(paused_ns)      /* time in which nothing but memory was recorded */                          \
    X(capture_ns)     /* time that CLPROF_CAPTURE has added */                                     \
    X(corrected)      /* 1 if the host's clock did not bear out all stamps as they were */         \
    X(outruns_host)   /* 1 if a device keeps a time of its own, as a simulator does */             \
    X(threads)        /* that made traced calls */                                                 \
    X(routes)         /* enum route */

struct process {
    struct identity identity;
#define X(name) uint64_t name;
    PROCESS_FIGURES(X)
#undef X
    bool complete;      /* it ended in order */
    GArray *unfinished; /* struct unfinished */
};

static inline uint64_t process_timing_ns(const struct process *process) {
    return process->events_ns + process->flags_ns;
}

enum { MAX_ANALYSES = 8 };

struct result {
    const struct analysis *analysis;
    void *data; /* or NULL */
};

/* Arrays own their elements. profile_sort() puts them in an order that depends on content only. */
struct profile {
    GPtrArray *processes;                /* struct process, by rank, then start */
    GPtrArray *rows;                     /* struct row: only what passed the filters */
    GPtrArray *functions;                /* struct function_row */
    GPtrArray *memory;                   /* struct memory_row */
    GPtrArray *warnings;                 /* interned sentences, each once */
    struct result results[MAX_ANALYSES]; /* in the order of the table of analyses */
    struct json_t *document;             /* the JSON profile that this was loaded from, or NULL */
    bool from_json;                      /* some of it has no trace to read again */
    struct profile *whole;               /* under a filter, the same run without; else NULL */
    struct lines *lines;                 /* of the whole run, from profile_label() */
    GHashTable *titles; /* by kernel, if it needs more than its label; and brief ones by title */
    GHashTable *row_index, *function_index, *memory_index, *warning_index, *labels;
};

static inline const struct profile *profile_whole(const struct profile *profile) {
    return profile->whole ?: profile;
}

struct profile *profile_new(void);
void profile_free(struct profile *profile);

/* Frees `from`. */
void profile_merge(struct profile *into, struct profile *from);

void profile_sort(struct profile *profile);

/* The analysis's result, or NULL: a JSON profile, for one, may have none. */
void *profile_result(const struct profile *profile, const struct analysis *analysis);

/* Each finds its entry, or adds an empty one. */
struct row *profile_row(struct profile *profile, const struct site *site,
                        const struct thread *thread);
struct function_row *profile_function(struct profile *profile, const char *interned_name);
struct memory_row *profile_memory(struct profile *profile, const struct buffer *buffer);

struct process *profile_add_process(struct profile *profile, const struct identity *identity);

/* A whole sentence. Warnings go to stderr and into the JSON document. */
void profile_warn(struct profile *profile, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Of the longest process. */
uint64_t profile_wall_ns(const struct profile *profile);

/* The figures of all processes added up; but the highest peak, and no identity or rows. */
struct process profile_process_sum(const struct profile *profile);

/* For g_ptr_array_sort() over strings. */
int text_order(const void *left, const void *right);
