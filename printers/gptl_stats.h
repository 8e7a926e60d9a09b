/* GPTL's statistics: timers added up by name over threads and processes. See gptl.h. */
#pragma once

#include "printers/rows.h"

#include <stdio.h>

struct gptl_extreme {
    uint64_t value;
    uint32_t rank, thread;
};

/* A figure over all the threads that have it. */
struct gptl_spread {
    uint64_t sum;
    struct gptl_extreme max, min;
};

struct gptl_stat {
    uint32_t processes, threads; /* with at least one call */
    struct timer_figures figures;
    struct gptl_spread wall, counters[TIMER_MAX_COUNTERS];
    /* Over processes, each with the total of its slowest thread: the mean, and the sum of squared
     * distances from it. */
    double mean_ns, squares;
};

/* Statistics by name over processes and threads. All zero is empty. */
struct gptl_stats {
    struct timer_table names; /* a row's number is its place in `stats` */
    struct gptl_stat *stats;
    size_t capacity;
};

int gptl_stats_add(struct gptl_stats *stats, uint32_t rank, struct timer_table *table);

/* Statistics travel between the ranks of one program as bytes. The caller frees `*bytes`. */
int gptl_stats_pack(const struct gptl_stats *stats, char **bytes, size_t *size);
int gptl_stats_add_packed(struct gptl_stats *stats, const char *bytes, size_t size);

void gptl_stats_clear(struct gptl_stats *stats);

void gptl_write_stats_banner(FILE *file, int ranks);
void gptl_write_stats(FILE *file, const struct gptl_stats *stats);
