/* Lets a forked child go on timing, without the threads and drivers of its parent. */
#ifndef CLPROF_TIMERS_FORKS_H
#define CLPROF_TIMERS_FORKS_H

/* Once, when the library is loaded. */
void engine_watch_forks(void);

/* Call before taking a lock. In the child, a fork handler that the program registered before this
 * library was loaded runs before ours, and may use the timers. */
void engine_notice_fork(void);

#endif
