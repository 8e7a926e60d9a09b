/* Charges each wait to the commands that it waited for: those of its queue that were enqueued
 * before it and ended during it. Each gets the time up to its end, and the last one also the time
 * that the host took to wake. */
#pragma once

#include "analyzer/explain/state.h"

/* A wait, a poll or the call of a blocking command starts now. */
void waits_open(struct sweep *sweep, const struct event *event);

/* A command starts now, on this device. */
void waits_note_command(struct sweep *sweep, const struct event *event,
                        struct sweep_device *device);

/* Closes the waits that have returned by then. */
void waits_close_until(struct sweep *sweep, uint64_t time_ns);
