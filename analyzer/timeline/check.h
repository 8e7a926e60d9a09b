/* Believes a driver's stamps only as far as the host's clock bears them out.
 *
 * The host knows when a command was enqueued, when it was over at the latest, and what else its
 * queue held. docs/drivers.md lists what is mended, and what is left out. */
#pragma once

#include "analyzer/timeline/event.h"
#include "analyzer/trace/trace.h"

/* For a reader that makes a pass anyway, and starts again in the rare case of a fault. */
struct stamp_check *stamp_check_new(struct trace *trace);
void stamp_check_take(void *check, const struct event *event);
/* Frees the check, and tells whether the trace needs trace_correct(). */
bool stamp_check_finish(struct stamp_check *check);

/* Sets trace->corrections, in one or two passes. */
void trace_correct(struct trace *trace);
