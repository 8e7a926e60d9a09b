/* A stall is the time that a driver takes to prepare a kernel for its first launch, while the
 * device is free. Which launches are first depends on what the process has built. */
#pragma once

#include "analyzer/explain/state.h"

void stalls_note_build(struct sweep *sweep, const struct event *event);

/* How much of the gap before this command is a stall. */
uint64_t stalls_measure(struct sweep *sweep, const struct event *event, uint64_t gap_ns);
