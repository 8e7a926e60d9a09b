/* An interval gets its name only at its end, so the tracer cannot charge commands to it. They are
 * found here instead: those that its thread enqueued during one of its spans. */
#pragma once

#include "analyzer/trace/trace.h"

/* Sets the device time of the trace's intervals, by reading it again. */
void regions_join_intervals(GHashTable *regions, const struct trace *trace);
