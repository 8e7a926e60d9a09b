/* Notes the waits that cover a lone launch, and those for untimed commands. The model in path/
 * tells which commands a wait's time goes to. */
#pragma once

#include "analyzer/explain/state.h"

/* A wait, a poll or the call of a blocking command starts now. */
void waits_open(struct sweep *sweep, const struct event *event);

/* Closes the waits that have returned by then. */
void waits_close_until(struct sweep *sweep, uint64_t time_ns);
