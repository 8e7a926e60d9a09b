/* The analysis of an MPI job. */
#pragma once

#include "analyzer/profile/profile.h"
#include "analyzer/ranks/job.h"

extern const struct analysis ranks_analysis;

/* NULL when no trace is of an MPI rank. It belongs to the concluded profile. */
const struct job *profile_job(const struct profile *profile);

/* The clock of any process of the profile. One that is no rank is placed by the calendar's. */
struct clock process_clock(const struct profile *profile, const struct identity *identity);
