/* Who sends how much to whom, what stays unmatched, and which small messages could be one. */
#pragma once

#include "analyzer/graph/replay.h"
#include "analyzer/ranks/job.h"

enum { SMALL_MESSAGE_BYTES = 4096 }; /* up to here its latency outweighs its bytes */

struct traffic *traffic_new(struct job *job);

/* A listener's `post` and `met`. */
void traffic_take_post(void *traffic, const struct request *request, const struct step *step);
void traffic_take_meeting(void *traffic, const struct meeting *meeting);

/* Adds the call's small messages to its site. */
void traffic_take_call(struct traffic *traffic, const struct mpi_call *call, struct mpi_site *site);

/* Frees it, and fills in job->flows. */
void traffic_finish(struct traffic *traffic);
