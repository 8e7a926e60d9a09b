/* Mirrors visits as LIKWID markers and NVTX ranges. */
#ifndef CLPROF_TIMERS_MARKERS_H
#define CLPROF_TIMERS_MARKERS_H

#include "timers/threads.h"

int engine_use_markers(int markers); /* as in struct engine */

/* For the caller's own timers. */
void engine_markers_begin(struct timers *timers, struct node *node);
void engine_markers_end(struct node *node);

void engine_forget_markers(void); /* in a forked child */

#endif
