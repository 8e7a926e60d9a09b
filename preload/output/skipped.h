/* Counts the sends and receives that do not go into the timeline, by envelope and gap. For the
 * holder of the stream's lock. */
#pragma once

#include "format/records.h"

/* False, with nothing added, when there is no more room. */
bool skipped_add(const struct message_record *message, uint32_t gap);

/* Hands over a MESSAGE record for each count, and starts again from none. Frees nothing. */
void skipped_take(void (*emit)(const struct record *record));

/* Drops them, as a forked child must. */
void skipped_clear(void);
