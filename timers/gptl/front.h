/* What the GPTL entry points share with each other and with perf_mod. */
#ifndef CLPROF_TIMERS_GPTL_FRONT_H
#define CLPROF_TIMERS_GPTL_FRONT_H

#include <stdbool.h>

/* NULL in a program without OpenMP. */
extern int omp_in_parallel(void) __attribute__((weak, visibility("default")));

static inline bool front_in_parallel(void) {
    return omp_in_parallel && omp_in_parallel();
}

/* Inside libclprof-timers.so only. Returns GPTL's result for a failed call, or under
 * GPTLabort_on_error ends the program. The cause must have been said. */
int front_failure(void);

/* The same, after saying so, unless GPTLinitialize has been called: 0 then. */
int front_require_initialized(const char *function);

/* How many counters the program has switched on with GPTLsetoption, and so has room for. */
int front_counter_count(void);

/* Seconds inside the timer calls of the thread that called GPTLinitialize, or a negative number
 * without GPTLprofile_ovhd. For libclprof-fortran.so, not for programs. */
__attribute__((visibility("default"))) double clprof_gptl_overhead_v1(void);

#endif
