/* The events of all of a profile's traces on one time axis: nanoseconds since the first process
 * started. Memory does not depend on the number of events. */
#ifndef CLPROF_ANALYZER_EXPORT_TIMELINE_H
#define CLPROF_ANALYZER_EXPORT_TIMELINE_H

#include "analyzer/extension.h"

struct timeline;

typedef bool timeline_visitor(struct timeline *timeline, void *data, GError **error);

/* Visits the timeline of each process in turn, until a visit fails. Each trace is read once before
 * its visit, to fit the clocks of its devices. */
bool timeline_each(const struct report *report, timeline_visitor *visit, void *data,
                   GError **error);

const struct trace *timeline_trace(const struct timeline *timeline);

/* The name of a queue's track, interned: "queue 1: DEVICE". */
const char *timeline_queue_text(const struct timeline *timeline, uint32_t queue);

/* The next event that passes the filters, or NULL. */
const struct event *timeline_next(struct timeline *timeline);

/* A time of the process's own clock on the common axis. */
uint64_t timeline_host_ns(const struct timeline *timeline, uint64_t time_ns);

/* The stamps of a timed command on the common axis. END less START is never more than the device
 * measured, and is less only where its clock ran fast. */
struct stamps timeline_stamps(struct timeline *timeline, const struct event *event);

#endif
