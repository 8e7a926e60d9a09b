/* What timing.c shares with GPTL's other entry points and with perf_mod. */
#pragma once

#include "timers/output/files.h"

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

/* GPTL's result for a call: 0, or -1 if there was an error, whose cause must have been printed.
 * Under GPTLabort_on_error an error ends the program. */
int timing_result(int error);

/* Prints the cause of an error, and gives GPTL's result for it. */
#define TIMING_ERROR(...) (output_warn(__VA_ARGS__), timing_result(-1))

/* 0 if GPTLinitialize has been called, else an error. */
int timing_require_initialized(const char *function);

/* How many counters the program has switched on with GPTLsetoption, and so has room for. */
int timing_counter_count(void);
