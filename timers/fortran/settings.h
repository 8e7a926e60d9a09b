/* The settings of perf_mod and profiling_oct_m, from the files that their users already have. */
#ifndef CLPROF_TIMERS_FORTRAN_SETTINGS_H
#define CLPROF_TIMERS_FORTRAN_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

enum { PERF_COUNTERS = 4, PERF_COUNTER_SIZE = 128 };

/* The variables of &prof_inparm, each less its "profile_": X(name, kind, default). Unlike in CIME,
 * one rank writes its call tree unless told otherwise. */
#define PERF_SETTINGS(X)                                                                           \
    X(disable, LOGICAL, false)                                                                     \
    X(barrier, LOGICAL, false)                                                                     \
    X(outpe_num, INTEGER, 1)                                                                       \
    X(outpe_stride, INTEGER, 1)                                                                    \
    X(single_file, LOGICAL, false)                                                                 \
    X(global_stats, LOGICAL, true)                                                                 \
    X(depth_limit, INTEGER, 99999)                                                                 \
    X(detail_limit, INTEGER, 1)                                                                    \
    X(timer, INTEGER, 4)                                                                           \
    X(ovhd_measurement, LOGICAL, false)                                                            \
    X(add_detail, LOGICAL, false)                                                                  \
    X(papi_enable, LOGICAL, false)

enum setting_kind { SETTING_LOGICAL, SETTING_INTEGER, SETTING_TEXT };

/* Holds no pointer, so it can be broadcast. */
struct perf_settings {
#define X(name, kind, usual) int name;
    PERF_SETTINGS(X)
#undef X
    char counters[PERF_COUNTERS][PERF_COUNTER_SIZE]; /* empty for none */
};

/* Changes what the file's namelists set; a missing file or group changes nothing. Returns false
 * after a line on stderr that gives the place and the cause. */
bool namelist_read(const char *path, struct perf_settings *settings);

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

/* The same for an Octopus input file, and for OCT_ variables if OCT_PARSE_ENV is set. */
bool input_read(const char *path, struct octopus_settings *settings);

/* Sets `*text`, for the caller to free, to the whole file less its byte-order mark; to NULL if
 * there is no such file. Returns false after a line on stderr. */
bool settings_load(const char *path, char **text);

#endif
