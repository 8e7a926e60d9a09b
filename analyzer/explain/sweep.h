/* The sweep along one process's timeline that makes its explanation. These are the members of
 * struct analysis with the same names. */
#pragma once

#include "analyzer/profile/profile.h"

void *sweep_begin(const struct trace *trace);
void sweep_survey(void *state, const struct event *event);
void sweep_surveyed(void *state, const struct profile *profile);
void sweep_take(void *state, const struct event *event);
/* Also adds the stalls to the profile's rows. */
void *sweep_end(void *state, struct profile *profile);
