/* The settings CLPROF_COUNTERS and CLPROF_MARKERS. */
#ifndef CLPROF_TIMERS_ENVIRONMENT_H
#define CLPROF_TIMERS_ENVIRONMENT_H

/* Once, before the first region. */
void engine_read_environment(void);

#endif
