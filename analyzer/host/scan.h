/* The pass along one process's timeline that makes its host time. These are the members of struct
 * analysis with the same names. */
#pragma once

#include "analyzer/profile/profile.h"

void *host_scan_begin(const struct trace *trace);
void host_scan_survey(void *state, const struct event *event);
void host_scan_take(void *state, const struct event *event);
void *host_scan_end(void *state, struct profile *profile);
