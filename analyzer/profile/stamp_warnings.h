/* Says what was done about a driver's stamps, and names the driver. */
#pragma once

#include "analyzer/profile/profile.h"

#define STAMP_WARNING_START "The driver of "

/* `profile` is of this trace alone. The sentences have no counts, so that ranks share them. */
void warn_of_stamps(const struct trace *trace, struct profile *profile);
