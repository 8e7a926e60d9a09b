/* What several tables say of host samples. */
#pragma once

#include "analyzer/profile/profile.h"
#include "analyzer/table/table.h"

/* An estimate; empty for 0. */
struct cell sampled_cell(uint64_t time_ns);

/* Notes on a refusal, on lost samples, and on a start without samples that is longer than that. */
void host_note_gaps(struct table *table, const struct profile *profile, uint64_t least_ns);

/* A note, if much of the running time says more of the machine than of the code. */
void host_note_preemption(struct table *table, const struct profile *profile);
