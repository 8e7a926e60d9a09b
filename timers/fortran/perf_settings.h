/* perf_mod's two namelist groups. */
#pragma once

#include "timers/input/namelist.h"

#include <stdbool.h>

enum { PERF_COUNTERS = 4 };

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

/* Holds no pointer, so it can be broadcast. */
struct perf_settings {
#define X(name, kind, initial) int name;
    PERF_SETTINGS(X)
#undef X
    char counters[PERF_COUNTERS][NAMELIST_TEXT_SIZE]; /* empty or PAPI_NO_CTR for none */
};

/* Changes what the file's namelists set; a missing file or group changes nothing. Returns false
 * after a line on stderr that gives the place and the cause. */
bool perf_settings_read(const char *path, struct perf_settings *settings);
