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
