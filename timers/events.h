/* Device time of OpenCL events that the program charges to names.
 *
 * Events are polled, by later charges and by every query. A completion callback may run after
 * clFinish has returned, so a sum that was read right then would be short. */
#ifndef CLPROF_TIMERS_EVENTS_H
#define CLPROF_TIMERS_EVENTS_H

#include "timers/clprof.h"

/* As in clprof.h. */
int engine_charge_event(const char *name, void *event);
int engine_query_events(const char *name, struct clprof_events *events);
int engine_report_events(FILE *stream);
void engine_reset_events(void);

void engine_forget_events(void); /* in a forked child */

#endif
