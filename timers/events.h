/* Device time of OpenCL events that the program charges to names.
 *
 * The events are polled, by later charges and by every query. Completion callbacks cannot replace
 * that: one may run after clFinish has returned, so a query right then would miss finished events,
 * and PoCL calls none for a command that fails.
 *
 * A status query of an unfinished command is a flush on AMD's and Intel's GPU drivers, so an event
 * is asked for its END, and for its status only once something else shows that it is over. */
#pragma once

#include "timers/clprof.h"

/* As in struct engine. */
int engine_charge_event(const char *name, void *event);
int engine_query_events(const char *name, struct clprof_events *events);
int engine_report_events(FILE *stream);
void engine_reset_events(void);

void engine_events_after_fork(void); /* in the child */
