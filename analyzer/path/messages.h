/* The edges between the ranks of an MPI job. */
#pragma once

#include "analyzer/path/process.h"
#include "analyzer/ranks/job.h"

/* Takes the job's processes, by lane, into MPI_Finalize. */
void messages_replay(const struct job *job, struct model_process **processes);
