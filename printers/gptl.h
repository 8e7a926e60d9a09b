/* GPTL's call tree and statistics, as CIME's get_timing and PACE read them. What clprof knows
 * beyond their columns follows the empty line that ends a table, where neither parser looks.
 * Functions return 0 or a negative errno value; the caller checks the file for write errors. */
#ifndef CLPROF_PRINTERS_GPTL_H
#define CLPROF_PRINTERS_GPTL_H

#include "printers/rows.h"

#include <stdio.h>

/* The banners are apart from the tables because CIME's perf_mod writes its own. */
void gptl_write_process_banner(FILE *file, int rank, int world_rank);
void gptl_write_stats_banner(FILE *file, int ranks);

/* One process's tree for each thread. A name has a row under each of its parents. */
int gptl_write_tree(FILE *file, struct timer_table *table);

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

void gptl_write_stats(FILE *file, const struct gptl_stats *stats);

#endif
