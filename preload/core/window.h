/* Whether calls are recorded just now: CLPROF_WINDOW, and pauses that the program asks for. */
#pragma once

#include "preload/base/tracer.h"

INTERNAL atomic_bool window_may_be_closed;

/* For when the settings have been read, and for a forked child. */
void window_reset(void);

/* Pauses or resumes for the whole process. Does not nest. */
void window_pause(bool paused);

/* Around the time that a capture adds to the run. */
void window_note_capture(bool begins);

/* Whether it has closed for good. */
bool window_is_over(void);

bool window_check(bool for_command);

/* Ask once for each call. A command counts towards a window that is given in commands. */
static inline bool window_is_open(bool for_command) {
    return !RELAXED_LOAD(window_may_be_closed) || window_check(for_command);
}
