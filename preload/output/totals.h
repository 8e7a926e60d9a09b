/* Sums of the records that do not go into the timeline. For the holder of the stream's lock. */
#pragma once

#include "format/records.h"

/* Adds a command, call or memory record. Returns true when the totals should be written soon, to
 * keep their memory and their records in bounds. `odds` is 0 except for a sampled command, and
 * `bytes` except for a call. */
bool totals_add(const struct record *record, uint32_t odds, uint64_t bytes);

/* Hands over all totals, and starts again from none. */
void totals_take(void (*emit)(const struct record *record));

/* Drops them without freeing anything, as a forked child must. */
void totals_clear(void);
