/* What a process's threads did between their calls, by samples and by the visits of regions. */
#pragma once

#include "analyzer/path/history.h"
#include "analyzer/timeline/timeline.h"

struct stretches *stretches_new(const struct trace *trace);

/* Frees it, and gives the history its tallies. */
void stretches_finish(struct stretches *stretches, struct history *history);

/* These see the two passes of the timeline, but need no call or command. */
void stretches_survey(struct stretches *stretches, const struct event *event);
void stretches_take(struct stretches *stretches, const struct event *event);

/* Ends a stretch of the action's thread, and returns its class. */
uint32_t stretches_end(struct stretches *stretches, const struct action *action);
