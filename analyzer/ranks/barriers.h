/* Who comes last to each line's barriers. */
#pragma once

#include "analyzer/graph/replay.h"
#include "analyzer/ranks/job.h"

/* job->barriers has a row for each line already. */
struct barriers *barriers_new(struct job *job);

/* A listener's `call`. */
void barriers_take_call(void *barriers, const struct mpi_call *call);

/* Frees them. job->delays must be complete. */
void barriers_finish(struct barriers *barriers);
