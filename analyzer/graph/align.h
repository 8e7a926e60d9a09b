/* Puts the clocks of a job's hosts on that of its lowest rank, by its messages and collectives. */
#pragma once

#include "analyzer/graph/clock.h"

#include <glib.h>

/* `lanes` holds struct steps, by rank. Fills in a clock for each, and whether that is known better
 * than by the calendar's. */
void align_clocks(const GPtrArray *lanes, struct clock *clocks, bool *is_fitted);
