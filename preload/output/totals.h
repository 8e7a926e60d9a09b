/* Sums of the events that the timeline has no room for. For the holder of the stream's lock. */
#ifndef CLPROF_PRELOAD_OUTPUT_TOTALS_H
#define CLPROF_PRELOAD_OUTPUT_TOTALS_H

#include "format/records.h"

/* Adds a command, call or memory record. Returns true when the totals should be written soon, to
 * keep their memory and the size of their records in bounds. `odds` is 0 but for a sampled command.
 */
bool totals_add(const struct record *record, uint32_t odds);

/* Hands over all totals, and starts again from none. */
void totals_take(void (*emit)(const struct record *record));

void totals_forget(void); /* in a forked child */

#endif
