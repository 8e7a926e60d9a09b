/* The timelines of all of a profile's processes on one time axis: nanoseconds since the first of
 * them started. */
#pragma once

#include "analyzer/path/path.h"
#include "analyzer/ranks/job.h"
#include "analyzer/report/output.h"

/* One process's part. Commands come in the order of their enqueues. */
struct axis {
    const struct profile *profile;
    const struct process *process;
    const struct trace *trace;
    struct timeline *timeline;
    struct clock clock;
    int64_t origin_ns; /* the axis's zero on the clock that all processes share */
};

int64_t axis_origin_ns(const struct profile *profile);

/* Returns whether to go on. */
typedef bool axis_visitor(const struct axis *axis, void *data);

/* Visits each process in turn. False, with an error, when a trace can no longer be opened. */
bool axis_each(const struct report *report, axis_visitor *visit, void *data, GError **error);

/* The critical path with its times on the axis, from its end. It keeps to --from and --to; other
 * filters leave it out. */
void axis_each_piece(const struct report *report,
                     void (*visit)(void *data, const struct path_piece *piece), void *data);

/* The next event that passes the filters, or NULL. */
const struct event *axis_next(const struct axis *axis);

/* A time of the process's own clock on the axis. */
uint64_t axis_ns(const struct axis *axis, uint64_t time_ns);

/* The stamps of a timed command on the axis. END less START is never more than the device measured,
 * and is less only where its clock ran fast. */
struct stamps axis_stamps(const struct axis *axis, const struct event *event);

/* The name of a queue's track, interned: "queue 1: DEVICE". */
const char *axis_queue_text(const struct axis *axis, uint32_t queue);

/* The stack of a host sample; NULL if that is of a traced call, or of a library's own thread. */
const struct stack *axis_host_code(const struct axis *axis, const struct event *event);
