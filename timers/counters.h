/* PAPI's counters, read around each visit. */
#ifndef CLPROF_TIMERS_COUNTERS_H
#define CLPROF_TIMERS_COUNTERS_H

#include "timers/tree.h"

/* As in struct engine. */
int engine_find_counter(const char *event, int *code);
int engine_add_counter(const char *event);

/* For the caller's own timers. */
void engine_counters_begin(struct timers *timers, struct node *node);
void engine_counters_end(struct timers *timers, struct node *node);
void engine_counters_thread_exit(struct timers *timers);

void engine_counters_after_fork(void); /* in the child */

#endif
