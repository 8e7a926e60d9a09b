/* An interval gets its name only at its end, so the tracer cannot charge commands to it. They are
 * found here instead: those that its thread enqueued during one of its spans. */
#ifndef CLPROF_ANALYZER_REGIONS_INTERVALS_H
#define CLPROF_ANALYZER_REGIONS_INTERVALS_H

#include "analyzer/trace/trace.h"

/* Sets the device time of the trace's intervals, by reading it again. */
void regions_join_intervals(GHashTable *regions, const struct trace *trace);

#endif
