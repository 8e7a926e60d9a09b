/* What timing.c shares with GPTL's other entry points and with perf_mod. */
#pragma once

#include "timers/engine_abi.h"

#include <stdbool.h>

/* NULL in a program without OpenMP. */
extern int omp_in_parallel(void) __attribute__((weak, visibility("default")));

static inline bool timing_in_parallel(void) {
    return omp_in_parallel && omp_in_parallel();
}

/* Seconds inside the timer calls of the thread that called GPTLinitialize, or a negative number
 * without GPTLprofile_ovhd. For libclprof-fortran.so, not for programs. */
__attribute__((visibility("default"))) double clprof_gptl_overhead_v1(void);

/* ---- Inside libclprof-timers.so only ---- */

/* Where starts and stops go: the engine itself, unless an option or GPTLinitialize's absence needs
 * something done around them. The other table has only the begins and ends by name. */
extern __attribute__((visibility("hidden"))) const struct engine *timing_route;

static inline size_t timing_size(int length) {
    return length > 0 ? (size_t)length : 0;
}
