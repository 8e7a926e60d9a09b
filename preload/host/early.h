/* The time before the first traced call, when the tracer has no thread. The launcher looks at the
 * process from outside, and the sampler later takes over what it has seen. */
#pragma once

#include "format/records.h"

/* From the constructor. Does for the launcher what only the process itself can. */
void early_load(void);

/* For the sampler's thread. Returns the time of the first look, or 0 if there was none. */
uint64_t early_take_over(void);

/* Stops what early_load() began. */
void early_end(void);
