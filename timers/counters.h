/* PAPI's counters, read around each visit. */
#ifndef CLPROF_TIMERS_COUNTERS_H
#define CLPROF_TIMERS_COUNTERS_H

#include "timers/threads.h"

/* The first engine_settings.counter_count are set, and never change. */
extern __attribute__((visibility("hidden"))) const char *engine_counter_names[ENGINE_MAX_COUNTERS];

/* As in struct engine. */
int engine_find_counter(const char *event, int *code);
int engine_add_counter(const char *event);

/* For the caller's own timers. */
void engine_counters_begin(struct timers *timers, struct node *node);
void engine_counters_end(struct timers *timers, struct node *node);
void engine_counters_leave(struct timers *timers);  /* as its thread ends */
void engine_forget_counters(struct timers *timers); /* in a forked child; NULL if it has none */

#endif
