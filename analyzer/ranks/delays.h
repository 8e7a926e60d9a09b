/* Follows each wait to its first cause.
 *
 * A rank waits because its partner has taken longer since the two were last in step. If the partner
 * spent that time waiting itself, the chain goes on to the cause of that wait. Otherwise the
 * partner is the cause, and what it did more of is the evidence. */
#pragma once

#include "analyzer/graph/replay.h"
#include "analyzer/ranks/job.h"

struct delays *delays_new(struct job *job);

/* Frees them, and completes job->delays. */
void delays_finish(struct delays *delays);

/* A listener's `step`. */
void delays_take_step(void *delays, uint32_t lane, int64_t time_ns, const struct step *step);

/* The call has waited from then until the partner came. Returns the first cause's rank, or NO_RANK
 * if the chain leaves the traces. `members` are a barrier's, or NULL. */
int64_t delays_add_wait(struct delays *delays, const struct mpi_call *call, int64_t from_ns,
                        const struct side *partner, const char *members);

/* The time of the call that is no such wait. */
void delays_add_rest(struct delays *delays, const struct mpi_call *call, uint64_t rest_ns,
                     bool is_unmatched);

/* The call's lane was in step with all of the group then. */
void delays_add_collective(struct delays *delays, const struct mpi_call *call,
                           const struct group *group, int64_t time_ns);
