/* One process's calls, commands, markers, regions, memory changes and host samples on its host's
 * clock, in time order, in bounded memory. Every analysis and export reads a trace through this.
 *
 * Opening a timeline reads the trace once, to fit the devices' clocks and to learn how far the
 * records are out of order. Reading it is a second pass. */
#pragma once

#include "analyzer/timeline/event.h"
#include "analyzer/trace/trace.h"

enum timeline_order {
    BY_ENQUEUE, /* a command comes at the entry of its enqueue call */
    BY_START,   /* a timed one also comes at its START, with `on_device` */
};

/* Sees the first pass: every event, also those with no time, in the order of the file. */
typedef void survey_function(void *data, const struct event *event);

/* The first pass alone, for sums that need neither the order nor a device's clock. */
void timeline_survey(const struct trace *trace, survey_function *survey, void *data);

/* `survey` may be NULL. The trace must outlive the timeline. */
struct timeline *timeline_open(const struct trace *trace, enum timeline_order order,
                               survey_function *survey, void *data);
void timeline_close(struct timeline *timeline);

/* The next event that has a time, whether it passes the filters or not; NULL at the end. It lasts
 * until the next call. Past REORDER_WINDOW, it can start before the previous one. */
const struct event *timeline_next(struct timeline *timeline);

/* A timed command's stamps on the host's clock; see clock_fit_place(). */
struct stamps timeline_stamps(struct timeline *timeline, const struct event *event);

/* Records that were left out, because they made no sense or their definitions are lost. */
uint64_t timeline_skipped(const struct timeline *timeline);
