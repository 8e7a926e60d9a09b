/* The two threads that call drivers for the back ends. Any such call can block, so the collector
 * makes none. The poller asks what has finished, and the releaser lets go of it: a release can
 * block for as long as another thread's wait, while more commands finish.
 *
 * All waits here are bounded. Except for starting, the functions are async-signal-safe. */
#pragma once

#include "preload/base/tracer.h"

/* Returns 0 or an errno value. The threads inherit the caller's signal mask. */
int poller_start(void);

/* Ends the threads, when the tracer could not start its others. */
void poller_abandon(void);

/* Has the back ends polled. The first waits only briefly, and the second as long as it is worth. */
void poller_poll_soon(void);
void poller_poll_now(enum process_end end);

/* Has the back ends' `release` called. The second also waits for that, unless it is stuck. */
void poller_release_soon(void);
void poller_release_now(void);

/* Polls one last time. Once `poller_stopped` is set, the back ends must call no driver again. */
void poller_stop(void);
INTERNAL atomic_bool poller_stopped;

uint64_t poller_cpu_ns(void);
void poller_after_fork(void);
