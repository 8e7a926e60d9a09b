/* Snapshots of a running thread where perf_event_open is refused: a timer on the thread's CPU clock
 * sends it SIGURG, and the handler copies its registers and stack. */
#pragma once

#include "probe/sighting.h"

struct timer;

/* Installs the handler. Returns false if the program has its own. */
bool timer_take_signal(void);

/* Whether the handler is still installed. */
bool timer_has_signal(void);

/* Whether a thread of this process blocks the signal, and so may be collecting it by sigwait(). */
bool timer_is_blocked_in(pid_t tid);

/* NULL on failure. A timer that `lasts` has room for minutes of snapshots, at a falling rate. */
struct timer *timer_start(pid_t tid, uint32_t period_ns, bool lasts);

/* Accepts NULL. */
void timer_stop(struct timer *timer);

/* Hands over the snapshots up to a time, and returns how many there was no room for. */
uint32_t timer_drain(struct timer *timer, uint64_t until_ns, sighting_sink *sink, void *context);

void timers_after_fork(void);
