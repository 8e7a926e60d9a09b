/* Reduces a rank's timeline to its steps. */
#pragma once

#include "analyzer/graph/steps.h"
#include "analyzer/profile/profile.h"

/* After the timeline's first pass. The profile is of this trace alone. */
struct digest *digest_begin(const struct trace *trace, const struct profile *profile);

/* The timeline, BY_START. */
void digest_take(struct digest *digest, const struct event *event);

/* Frees the digest. */
struct steps *digest_end(struct digest *digest);

/* What counts as "in MPI": any MPI call but those that start and end it. */
bool site_communicates(const struct site *site);
