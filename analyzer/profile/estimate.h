/* The time of commands that were not timed, and how far that estimate may be off. */
#ifndef CLPROF_ANALYZER_PROFILE_ESTIMATE_H
#define CLPROF_ANALYZER_PROFILE_ESTIMATE_H

#include "analyzer/profile/profile.h"

/* Estimates the untimed commands, which are among `site_untimed` of their site, from `sample`. */
void figures_estimate(struct figures *figures, const struct total *sample, uint64_t site_untimed);

/* Does so for each row of this trace's profile. `samples` are by site id. */
void estimate_untimed(struct profile *profile, const struct trace *trace,
                      const struct total *samples);

#endif
