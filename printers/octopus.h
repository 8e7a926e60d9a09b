/* Octopus's profiling files. Threads are added up. Labels are never cut and numbers never turn into
 * asterisks: a column widens instead. Functions return 0 or -ENOMEM; the caller checks the file for
 * write errors. */
#ifndef CLPROF_PRINTERS_OCTOPUS_H
#define CLPROF_PRINTERS_OCTOPUS_H

#include "printers/rows.h"

#include <stdio.h>

/* The region around the whole run, to which percentages refer. */
#define OCTOPUS_ROOT "COMPLETE_RUN"

#define OCTOPUS_MBYTE 1048576.0

int octopus_write_time(FILE *file, struct timer_table *table);
int octopus_write_tree(FILE *file, struct timer_table *table);
int octopus_write_yaml(FILE *file, struct timer_table *table);

/* A site is written `variable(file:line)`. */
struct octopus_site {
    const char *site;
    uint64_t bytes;
};

enum { OCTOPUS_LARGEST = 25 };

struct octopus_memory {
    uint64_t allocations, deallocations;
    struct octopus_site peak;
    struct octopus_site largest[OCTOPUS_LARGEST]; /* largest first; unused ones have no site */
};

void octopus_write_memory_summary(FILE *file, const struct octopus_memory *memory);

struct octopus_memory_event {
    uint64_t elapsed_ns;
    bool frees;
    int64_t bytes, live_bytes; /* live: after the event */
    uint64_t virtual_bytes;
    const char *site;
};

void octopus_write_memory_header(FILE *file);
void octopus_write_memory_event(FILE *file, const struct octopus_memory_event *event);

struct octopus_files {
    uint64_t opens, closes;
};

void octopus_write_io_summary(FILE *file, struct octopus_files own, struct octopus_files all_ranks);

#endif
