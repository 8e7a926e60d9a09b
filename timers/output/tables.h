/* From the running timers to the printers. Functions return 0 or a negative errno value. */
#pragma once

#include "printers/rows.h"
#include "timers/output/group.h"

#include <stdio.h>

enum output_rows {
    OUTPUT_FINISHED,  /* totals are those of the calls that have ended */
    OUTPUT_SO_FAR,    /* a running call is in its timer's total */
    OUTPUT_INTERVALS, /* only the timers of clprof_add_interval() */
};

/* Fills an empty table, which the caller clears whatever the result. */
int output_snapshot(struct timer_table *table, enum output_rows rows);

/* Collective, also when a rank fails. Only rank 0 writes, and only if it has a file. */
int output_stats(FILE *file, const struct group *group, struct timer_table *table);

/* GPTL's call tree, and the time measured inside the timer calls unless that is negative. */
int output_tree(FILE *file, struct timer_table *table, double measured_seconds);
