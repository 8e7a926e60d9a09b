/* What the command line asked for. All zero is the default; strings belong to the options. */
#ifndef CLPROF_ANALYZER_OPTIONS_H
#define CLPROF_ANALYZER_OPTIONS_H

#include "analyzer/error.h"

#include <stdint.h>

enum sort_order { SORT_TOTAL, SORT_COUNT, SORT_MEAN, SORT_MAX, SORT_NAME };
enum time_kind { TIME_DEVICE, TIME_IDLE, TIME_WAIT };

/* Each list is NULL, or shell patterns ended by NULL of which one must match. */
struct filters {
    char **kernels, **buffers; /* with both, what matches either is kept */
    char **devices, **threads;
    GHashTable *labelled;    /* kernel -> its label, where that matches `kernels`; see run_read() */
    uint64_t from_ns, to_ns; /* since the start of each process; to_ns 0: to the end */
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
    gboolean bottom_up;  /* callers under each kernel */
    char *show_kernel;   /* --show-kernel */
    enum time_kind time; /* --time */
    unsigned jobs;       /* 0: one per core */
    gboolean version;
};

/* Prints the help and exits for --help. */
bool options_parse(struct options *options, char **argv, GError **error);
void options_clear(struct options *options);

bool options_filtered(const struct options *options);

/* How many rows a table shows, given its own default. */
unsigned options_row_limit(const struct options *options, unsigned usual);

#endif
