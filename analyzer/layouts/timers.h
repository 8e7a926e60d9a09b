/* A run's traces as tables of timers, one for each process. Regions have their host time, and
 * kernels and transfers stand under them with their device time. In a run without regions the host
 * functions take their place, with the device time of what they enqueued. */
#pragma once

#include "analyzer/report/output.h"
#include "printers/rows.h"

struct process_table {
    struct timer_table table;
    uint32_t rank; /* a process with none of its own gets a number after the last rank */
};

typedef bool table_visitor(struct process_table *process, void *data, GError **error);

/* Reads the traces again, one at a time. With a `root`, a process that has no region of that
 * name gets one, of its whole wall time, over all its rows. */
bool timers_each(const struct report *report, const char *root, table_visitor *visit, void *data,
                 GError **error);

/* Says what the times are, in lines that start with `lead`. */
void timers_explain(FILE *out, const struct profile *profile, const char *lead);

/* Whether some device time is an estimate. */
bool timers_estimated(const struct profile *profile);

/* For the results of printers/, which fails only when memory has run out. */
static inline void timers_check(bool succeeded) {
    if (!succeeded) g_error("out of memory");
}
