/* Estimates the time of a site's untimed commands from a sample of timed ones. */
#pragma once

#include "analyzer/profile/profile.h"

/* Each duration weighs as much as the untimed commands that it stands for, its odds: the tracer
 * picks less often while launches are dense. All zero is empty. */
struct sample {
    uint64_t count;
    double origin_ns; /* distances are from here, so that the sums keep their precision */
    struct moments {
        double weight, distance, squared;
    } by_odds, by_squared_odds;
};

void sample_add(struct sample *sample, uint64_t duration_ns, uint32_t odds);
void sample_add_total(struct sample *sample, const struct total *durations, uint32_t odds);

/* Estimates the row's untimed commands, which are among `site_untimed` of their site. */
void sample_estimate(const struct sample *sample, struct figures *figures, uint64_t site_untimed);

/* Finds or adds the site's sample in a table that frees its values with g_free(). */
struct sample *sample_of(GHashTable *samples, const struct site *site);

/* Estimates every row of one trace's profile, from the samples of launches picked at random. */
void estimate_untimed(struct profile *profile, GHashTable *samples);

/* By site, as a pointer: the estimate for each of its untimed commands. */
GHashTable *untimed_means(const struct profile *profile);
