/* Gives a command stamps that are in order, in nanoseconds and on one clock, or else no times. */
#pragma once

#include "analyzer/timeline/event.h"
#include "analyzer/trace/trace.h"

/* The state of one pass, to g_free(). */
struct corrector *corrector_new(const struct trace *trace);

/* For each command and site total, in the order of the file. */
void correct_command(struct corrector *corrector, struct event *event);
void correct_total(const struct corrector *corrector, struct event *event);
