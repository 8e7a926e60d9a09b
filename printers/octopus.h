/* Octopus's time table, tree and YAML file. Threads are added up. Labels are never cut and numbers
 * never turn into asterisks: a column widens instead. Functions return 0 or -ENOMEM; the caller
 * checks the file for write errors. */
#pragma once

#include "printers/rows.h"

#include <stdio.h>

/* The region around the whole run, to which percentages refer. */
#define OCTOPUS_ROOT "COMPLETE_RUN"

#define OCTOPUS_MBYTE 1048576.0

int octopus_write_time(FILE *file, struct timer_table *table);
int octopus_write_tree(FILE *file, struct timer_table *table);
int octopus_write_yaml(FILE *file, struct timer_table *table);
