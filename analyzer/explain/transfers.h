/* What a transfer costs beside the kernels, and which transfers it follows. */
#pragma once

#include "analyzer/explain/state.h"

/* A command other than a kernel starts now, after this idle time. */
void transfers_take(struct sweep *sweep, const struct event *event, struct idle idle);

/* Gives the latest transfer what the breakdown has counted for transfers since it started. */
void transfers_settle(struct sweep *sweep);
