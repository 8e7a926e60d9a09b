/* Whether the system lets the calling thread sample. A seccomp filter may kill a caller that it
 * refuses, so under one the calls are first made in a child, of which no SIGCHLD tells. */
#pragma once

#include "format/records.h"

/* The calling thread's seccomp filters: a number that changes when one is added, and 0 for none. */
uint32_t trial_filters(void);

/* Sets `refusal` and `detail` for the record's mode, and returns whether there is no refusal. */
bool trial_passes(struct sampling_record *sampling);
