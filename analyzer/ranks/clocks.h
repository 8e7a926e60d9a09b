/* Joins the offsets between pairs of ranks into one clock for the job. */
#pragma once

#include "analyzer/ranks/job_data.h"

/* Sets the offsets in job->ranks. */
void clocks_align(const struct job_data *data, struct job *job);

/* What to add to a rank's times to get another's, going by the calendar's clock alone. */
int64_t calendar_offset_ns(uint64_t own_calendar_ns, uint64_t other_calendar_ns, bool same_host);

/* A host time on the clock that all processes share: the lowest rank's, else the first process's.
 * It may be negative. */
int64_t clock_shared_ns(const struct rank_summary *clock, uint64_t ns);
