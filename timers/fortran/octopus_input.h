/* Reads the profiling variables of an Octopus input file, and skips everything else in it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    OCTOPUS_TIME = 1,
    OCTOPUS_MEMORY = 2,
    OCTOPUS_MEMORY_FULL = 4,
    OCTOPUS_LIKWID = 8,
    OCTOPUS_IO = 16,
};

struct octopus_settings {
    int64_t mode, all_nodes, yaml, tree, memory_limit_kib;
};

/* Changes what the file sets, and then what OCT_ variables set if OCT_PARSE_ENV is set. Returns
 * false after a line on stderr that gives the place and the cause. */
bool octopus_input_read(const char *path, struct octopus_settings *settings);
