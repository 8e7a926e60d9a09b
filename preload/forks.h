/* Gives a forked child a tracer of its own.
 *
 * No lock is held across fork(): the program's own fork handlers may call OpenCL, or wait for a
 * thread that does. So the child can find a table in the middle of a change. Each either takes an
 * entry in with one store, or is emptied in the child. */
#ifndef CLPROF_PRELOAD_FORKS_H
#define CLPROF_PRELOAD_FORKS_H

/* Once, before anything is recorded. */
void forks_watch(void);

#endif
