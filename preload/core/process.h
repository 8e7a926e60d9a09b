/* The stages of the tracer in a process. Each includes those before it and happens once, and a
 * forked child goes back to the second. All keep errno.
 *
 * They are here, below the back ends, because wrappers set them off: a process that makes no traced
 * call must get no file and no thread. */
#pragma once

#include <stdint.h>

/* Notes the time, the folder and stderr, and installs the fork handlers. */
void process_load(void);

/* Reads the settings, at the first traced call. */
void process_prepare(void);

/* Creates the trace and the tracer's threads, at the first call that has a site. */
void process_start_recording(void);

/* Also records rank and size, renames the trace, and applies CLPROF_RANKS. */
void process_set_rank(uint32_t rank, uint32_t size, const char *library);
