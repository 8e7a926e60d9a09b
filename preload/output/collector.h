/* The thread that polls pending commands, drains the rings and writes checkpoints. But for starting
 * and forgetting, these are async-signal-safe, keep errno, wait a bounded time, and do nothing in a
 * process that has no collector, as after vfork(). */
#ifndef CLPROF_PRELOAD_OUTPUT_COLLECTOR_H
#define CLPROF_PRELOAD_OUTPUT_COLLECTOR_H

#include "format/records.h"

/* Starts the writer too. Returns 0 or a negative errno value. */
int collector_start(void);

/* A ring is filling up. */
void collector_wake(void);

/* One last poll, which releases nothing; the collector then calls no driver again. */
void collector_stop_polling(void);

/* Gets everything into the file. Unless `end` is END_NOT_YET, nothing more is written after it. */
void collector_flush(enum process_end end);

/* The process has not ended after all. */
void collector_resume(void);

void collector_forget(void); /* in a forked child */

#endif
