/* GPTL's call tree and statistics, as CIME's get_timing and PACE read them. What clprof knows
 * beyond their columns follows the empty line that ends a table, where neither parser looks.
 * Functions return 0 or a negative errno value; the caller checks the file for write errors. */
#pragma once

#include "printers/gptl_stats.h"

/* The banners are apart from the tables because CIME's perf_mod writes its own. */
void gptl_write_process_banner(FILE *file, int rank, int world_rank);

/* One process's tree for each thread. A name has a row under each of its parents. */
int gptl_write_tree(FILE *file, struct timer_table *table);
