/* Mirrors visits as LIKWID markers and NVTX ranges. */
#ifndef CLPROF_TIMERS_MARKERS_H
#define CLPROF_TIMERS_MARKERS_H

#include "timers/tree.h"

int engine_use_markers(int markers); /* as in struct engine */

/* The flag for a word of CLPROF_MARKERS, or 0 after a warning. */
int engine_marker_named(const char *word);

/* For the caller's own timers. */
void engine_markers_begin(struct timers *timers, struct node *node);
void engine_markers_end(struct node *node);

void engine_markers_after_fork(void); /* in the child */

#endif
