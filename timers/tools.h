/* The optional libraries that follow each visit: PAPI's counters, LIKWID's markers and NVTX's
 * ranges. Each is loaded when it is first asked for, and timing goes on without it. */
#pragma once

#include "timers/tree.h"

/* As in struct engine. */
int engine_find_counter(const char *event, int *code);
int engine_add_counter(const char *event);
int engine_use_markers(int markers);

/* Turns on what CLPROF_COUNTERS and CLPROF_MARKERS ask for. */
void engine_tools_read_environment(void);

/* For the caller's own timers. */
void engine_tools_begin(struct timers *timers, struct node *node);
void engine_tools_end(struct timers *timers, struct node *node);
void engine_tools_thread_exit(struct timers *timers);

void engine_tools_after_fork(void); /* in the child */
