/* Whether calls are recorded just now: CLPROF_WINDOW, and pauses that the program asks for. */
#ifndef CLPROF_PRELOAD_GATE_H
#define CLPROF_PRELOAD_GATE_H

#include "preload/tracer.h"

INTERNAL atomic_bool gate_may_be_shut;

/* Called by tracer_prepare(), and in a forked child. */
void gate_prepare(void);

/* Pauses or resumes for the whole process. Does not nest. */
void tracer_pause(bool paused);

bool gate_check(bool for_command);

/* Ask once for each call. A command counts towards a window that is given in commands. */
static inline bool gate_is_open(bool for_command) {
    return !atomic_load_explicit(&gate_may_be_shut, memory_order_relaxed) ||
           gate_check(for_command);
}

#endif
