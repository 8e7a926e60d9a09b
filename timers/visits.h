/* Begins and ends as struct engine describes them, with all that the plain path leaves out. */
#ifndef CLPROF_TIMERS_VISITS_H
#define CLPROF_TIMERS_VISITS_H

#include "timers/engine.h"

int engine_begin(const char *name, size_t size);
int engine_begin_excluded(const char *name, size_t size);
int engine_end(const char *name, size_t size);
int engine_begin_terminated(const char *name);
int engine_end_terminated(const char *name);
int engine_begin_handle(clprof_handle handle);
int engine_end_handle(clprof_handle handle);
void engine_end_all(void);

#endif
