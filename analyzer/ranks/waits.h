/* Splits each MPI call's time into waiting for another rank and moving data. */
#pragma once

#include "analyzer/ranks/job.h"

/* Replays the job's lanes, and fills in all that their matching tells. */
void job_find_waits(struct job *job);
