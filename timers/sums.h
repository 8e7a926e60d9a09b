/* The figures of one name, read without a snapshot of all the others. See struct engine. */
#ifndef CLPROF_TIMERS_SUMS_H
#define CLPROF_TIMERS_SUMS_H

#include "timers/engine.h"

int engine_sum(const char *const *path, size_t depth, const char *event, struct engine_sum *sum);
int engine_thread_sum(int thread, const char *name, struct engine_thread_sum *sum);
size_t engine_thread_names(int thread, size_t index, const char **name);
int engine_last_thread(void);

#endif
