/* Closes a period of the collector: totals, what is pending or blocked, and the CHECKPOINT record.
 * For the collector's thread, with the stream locked and the rings drained. */
#pragma once

#include "format/records.h"

void checkpoint_write(enum process_end end);

/* Writes one if the timeline has anything new. Otherwise they come ever more seldom, so that a
 * program that is idle or over its budget for days leaves a small trace. */
void checkpoint_if_due(void);

void checkpoint_after_fork(void);
