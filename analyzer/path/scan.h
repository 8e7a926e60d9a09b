/* Reduces a process's timeline to its history. The first four are members of struct analysis. */
#pragma once

#include "analyzer/path/history.h"
#include "analyzer/profile/profile.h"

void *history_scan_begin(const struct trace *trace);
void history_scan_survey(void *state, const struct event *event);
void history_scan_surveyed(void *state, const struct profile *profile);
void history_scan_take(void *state, const struct event *event);

/* Frees the scan. */
struct history *history_scan_end(void *state, const struct profile *profile);
