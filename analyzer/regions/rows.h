/* The table of rows by region, which is the result of regions_analysis. */
#pragma once

#include "analyzer/model/model.h"

#include <glib.h>

/* The figures that merge by addition, under their JSON keys. */
#define REGION_SUMS(X)                                                                             \
    X(count)      /* visits, open ones included */                                                 \
    X(recursions) /* of count */                                                                   \
    X(open)       /* of count: not ended when the trace ends */                                    \
    X(wall_ns)                                                                                     \
    X(self_ns)                                                                                     \
    X(threads)    /* that visited it, in all processes */                                          \
    X(operations) /* this and all below include the children's, once concluded */                  \
    X(bytes)                                                                                       \
    X(commands) /* kernels and transfers */                                                        \
    X(device_ns)                                                                                   \
    X(device_estimated_ns) /* of device_ns */                                                      \
    X(wait_ns)             /* host time in waits and blocking commands */

/* One path, summed over threads and processes. */
struct region_row {
    const struct region *region;
#define X(name) uint64_t name;
    REGION_SUMS(X)
#undef X
    uint64_t min_ns, max_ns; /* of the visits that have ended */
    uint64_t device_self_ns;
    bool interval;          /* its commands were found by time, */
    bool device_incomplete; /* device_ns lacks some commands, or visits of an interval */
    const char *busiest;    /* the kernel or transfer with most of device_self_ns, or NULL */
    const char *caller;     /* the line that ended its first visit, or NULL */
};

/* A result maps regions to the rows that it owns. With a region come its ancestors. */
GHashTable *regions_new(void);
struct region_row *regions_row(GHashTable *regions, const struct region *region);
void regions_add(struct region_row *into, const struct region_row *from);

/* The rows depth first, siblings by `compare` of pointers to row pointers. The caller unrefs it. */
GPtrArray *regions_in_order(GHashTable *regions, GCompareDataFunc compare, void *data);

/* The same with siblings by name. */
GPtrArray *regions_by_name(GHashTable *regions);
