/* Makes one wait of a thread's run of tests and probes. A run ends with the poll that finds
 * something, or before any work or other traced call. For a thread inside the tracer. */
#pragma once

#include "preload/core/call.h"

/* Once, as soon as MPI runs. */
void polls_start(void);

/* Before any other MPI call is forwarded. */
void polls_interrupt(void);

/* Before a poll is forwarded. */
void polls_before(const struct call *call);

/* A probe leaves its message where it is. False if the thread's last one found the same. */
bool polls_probe_is_new(uint64_t envelope);

/* After a poll. If it has found something, records the run, and makes `call` span all of it. */
void polls_after(struct call *call, struct function *function, bool found);

void polls_after_fork(void);
