/* Whether GPTL is initialized, and how its calls fail. */
#pragma once

#include "timers/output/files.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

extern __attribute__((visibility("hidden"))) struct status {
    bool initialized;
    bool aborts;             /* GPTLabort_on_error */
    _Atomic uint64_t errors; /* without the failed ends, which the engine counts */
} status;

/* False on other ranks under GPTLonlyprint_rank0. */
bool status_may_warn(void);

#define STATUS_WARN(...) (status_may_warn() ? output_warn(__VA_ARGS__) : (void)0)

/* Gives -1, or ends the program under GPTLabort_on_error. */
int status_failed(void);

/* GPTL's result for a call: 0, or status_failed() for an error, which it counts. The cause must
 * have been printed. */
int status_result(int error);

/* Prints the cause of an error, and gives GPTL's result for it. */
#define STATUS_ERROR(...) (STATUS_WARN(__VA_ARGS__), status_result(-1))

/* Each gives 0 or an error. The last is about engine_v2. */
int status_require_initialized(const char *function);
int status_require_uninitialized(const char *function);
int status_require_v2(const char *function);

/* GPTL's counts stop at INT_MAX. */
static inline int status_int(uint64_t count) {
    return count < INT_MAX ? (int)count : INT_MAX;
}
