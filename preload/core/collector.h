/* The thread that has the back ends polled, drains the rings and writes checkpoints. Except for the
 * first and the last, these functions are async-signal-safe, keep errno, wait a bounded time, and
 * do nothing in a process that has no collector, as after vfork(). */
#pragma once

#include "format/records.h"

/* Starts the tracer's other threads too. Returns 0 or a negative errno value. */
int collector_start(void);

/* Polls one last time, releasing nothing. After that the tracer's threads call no driver again. */
void collector_stop_polling(void);

/* Gets everything into the file. Unless `end` is END_NOT_YET, nothing more is written after it. */
void collector_flush(enum process_end end);

/* Takes back the caller's collector_flush(end), as the process has not ended after all. */
void collector_resume(enum process_end end);

void collector_after_fork(void);
