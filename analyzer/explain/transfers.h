/* Which kernels and transfers a transfer follows. */
#pragma once

#include "analyzer/explain/state.h"

/* A command other than a kernel starts now, after this idle time. */
void transfers_take(struct sweep *sweep, const struct event *event, struct idle idle);
