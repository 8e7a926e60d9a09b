/* What a late rank did more of than those that waited for it. Each wait counts by its length, so
 * the many times that a rank is last by chance do not dilute the few that matter. */
#pragma once

#include "analyzer/ranks/job.h"

enum { SIDE_OWN, SIDE_OTHERS };

/* Starts as all zeros. All sums are weighted. */
struct comparison {
    double weight, work_ns[2];
    GHashTable *sums; /* by activity */
};

void comparison_add(struct comparison *comparison, int side, const struct activity *activity,
                    double ns, double count, bool estimated);

/* Fills in the delay's means, and frees the sums. */
void comparison_finish(struct comparison *comparison, struct delay *delay);
