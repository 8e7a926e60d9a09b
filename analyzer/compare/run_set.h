/* What `compare` knows of a set of runs: a few figures per run for each kernel, region and so on.
 * A baseline file is exactly this, so traces and their baseline give the same verdict. */
#pragma once

#include "analyzer/compare/stats.h"

#include <glib.h>
#include <stdbool.h>

enum { MAX_RUNS = 1000 };

/* Every `double *` below has one value per run, and belongs to its struct, as do the strings. */

struct run_facts {
    char *devices;   /* names and drivers */
    char *corrected; /* the series that format 1 would count wrongly, each with spaces around it */
    int missing_ranks;
    int trace_format; /* as in struct identity */
    int host_rate;    /* of its host samples; 0 without */
};

/* The launches of one kernel with one work size from one stack. */
struct launch_group {
    char *global, *local; /* "320x240"; empty if unknown or left to the driver */
    char *caller;         /* the user's line, to show */
    char *path;           /* the stack's functions, which outlast edits and rebuilds */
    char *lines;          /* its line numbers, which only order stacks with the same path */
    double *count;
    double *steady_ns; /* a launch after warm-up; NaN without one */
    double *error;     /* where launches went untimed: half of the 95% interval, as a fraction */
};

struct kernel_figures {
    char *name, *label, *options;
    const char *source;     /* of its program, interned; or NULL */
    bool ambiguous;         /* holds namesakes that neither options nor callers tell apart */
    bool invalid, inferred; /* some of its times are, in some run */
    GPtrArray *groups;      /* of struct launch_group */
};

enum metric {
    METRIC_TIME,
    METRIC_LAUNCHES,
    METRIC_REGION_TIME,
    METRIC_BYTES,
    METRIC_PEAK_BYTES,
    METRIC_LEAKED_BYTES,
    METRIC_HOST_TIME, /* of a function, from samples; it decides nothing */
    /* These fail a build only with --fail-on. */
    METRIC_MEAN_TIME, /* of a kernel's launches but the first, none left out */
    METRIC_FIRST_TIME,
    METRIC_TRANSFER_TIME,
    METRIC_BUILD_TIME,
    METRIC_COUNT,
};

extern const char *const metric_names[METRIC_COUNT];

static inline bool metric_is_time(enum metric metric) {
    return metric == METRIC_TIME || metric == METRIC_REGION_TIME || metric >= METRIC_HOST_TIME;
}

static inline bool metric_is_optional(enum metric metric) {
    return metric > METRIC_HOST_TIME;
}

/* A figure that is not a kernel's. One with a caller is that caller's share of the series which has
 * the same metric and name and no caller; it is never judged itself. */
struct series {
    enum metric metric;
    char *name;
    char *caller;   /* or empty */
    double *values; /* NaN for a region that the run never entered */
};

struct run_set {
    size_t run_count;
    struct run_facts *runs;
    GPtrArray *kernels; /* of struct kernel_figures */
    GPtrArray *series;  /* of struct series */
};

/* These add an element with no strings yet, with counts, bytes and host time of 0, and other
 * times of NaN. */
struct run_set *run_set_new(size_t run_count);
struct kernel_figures *run_set_add_kernel(struct run_set *set);
struct launch_group *run_set_add_group(const struct run_set *set, struct kernel_figures *kernel);
struct series *run_set_add_series(struct run_set *set, enum metric metric);

void run_set_free(struct run_set *set);

/* Sums over some launch groups, per run. The caller frees them with launches_clear(). */
struct launches {
    double *count;
    double *each_ns;  /* mean of the groups' steady times, by count; NaN if none has one */
    double *total_ns; /* the steady times by their counts */
    double error;     /* of the mean of each_ns over the runs, as a fraction */
};

struct launches run_set_launches(const struct run_set *set, const GPtrArray *groups);
void launches_clear(struct launches *launches);

/* The values that are not NaN, copied to `space`. The sample may be empty. */
struct sample run_set_sample(const struct run_set *set, const double *values, double *space);
