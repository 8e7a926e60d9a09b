/* What the command line asked for. All zero is the default; strings belong to the options. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum sort_order { SORT_TOTAL, SORT_COUNT, SORT_MEAN, SORT_MAX, SORT_NAME };
/* --time has all but the last. */
enum time_kind { TIME_DEVICE, TIME_IDLE, TIME_WAIT, TIME_MPI, TIME_HOST, TIME_HOST_RUNNING };

/* Each list is NULL, or shell patterns ended by NULL of which one must match. */
struct filters {
    char **kernels, **buffers; /* with both, what matches either is kept */
    char **devices, **threads;
    GHashTable *labelled;    /* kernel -> its label, where that matches `kernels`; see run_read() */
    uint64_t from_ns, to_ns; /* since the start of each process; to_ns 0: to the end */
};

enum change_kind { CHANGE_KERNEL, CHANGE_TRANSFER, CHANGE_HOST, CHANGE_REGION, CHANGE_WAIT };

/* One --what-if. */
struct change {
    enum change_kind kind;
    char *patterns[2]; /* one, and NULL */
    double factor;
    const char *text; /* interned */
};

struct options;
struct profile;

/* How clprof-report-mpi shares out the reading of traces. All zero reads them in this process. */
struct cluster {
    /* In place of reduce_files(). */
    struct profile *(*reduce)(const GPtrArray *paths, const struct options *options,
                              GError **error);
};

struct options {
    char **inputs;
    char *format;      /* NULL: text */
    char *output_path; /* NULL: stdout */
    struct filters filters;
    char **hidden; /* patterns of modules, files and functions whose frames are left out */
    char *sysroot;
    gboolean debuginfod;
    enum sort_order sort;
    unsigned top;        /* see options_row_limit() */
    gboolean all;        /* cut no table */
    gboolean brief;      /* the first screen alone */
    char *iteration;     /* --iteration */
    GArray *changes;     /* struct change; or NULL */
    gboolean bottom_up;  /* callers under each kernel */
    char *show_kernel;   /* --show-kernel */
    char *annotate;      /* --annotate */
    gboolean no_source;  /* --no-source */
    char *table;         /* --table */
    enum time_kind time; /* --time */
    unsigned jobs;       /* 0: one per core */
    bool without_model;  /* for a reader that needs no critical path, waits or savings */
    bool for_compare;    /* a profile's document has its kernels' sources */
    gboolean version;
    struct cluster cluster;
};

static inline bool options_filtered(const struct options *options) {
    const struct filters *filters = &options->filters;
    return filters->kernels || filters->buffers || filters->devices || filters->threads ||
           filters->from_ns || filters->to_ns;
}

/* How many rows a table shows, given its own default. */
static inline unsigned options_row_limit(const struct options *options, unsigned usual) {
    return options->all ? G_MAXUINT : options->top ?: usual;
}
