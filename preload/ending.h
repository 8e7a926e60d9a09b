/* Getting the last records out when the process ends or replaces itself. */
#ifndef CLPROF_PRELOAD_ENDING_H
#define CLPROF_PRELOAD_ENDING_H

/* Finds the functions that are wrapped, which cannot be done in a signal handler or after vfork. */
void ending_load(void);

/* For when recording starts. */
void ending_watch(void);

/* For when a driver has made its first queue, and with it the exit handlers that tear it down. */
void ending_watch_driver(void);

#endif
