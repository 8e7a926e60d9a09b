/* The analysis of an MPI job. */
#pragma once

#include "analyzer/profile/profile.h"
#include "analyzer/ranks/job.h"

extern const struct analysis ranks_analysis;

/* NULL when no trace is of an MPI rank. It belongs to the concluded profile. */
const struct job *profile_job(const struct profile *profile);

/* The clock of any process of the profile, for clock_shared_ns(). Barriers give its offset; a
 * process that took part in none is placed by the calendar's clock. */
struct rank_summary process_clock(const struct profile *profile, const struct identity *identity);
