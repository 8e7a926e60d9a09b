/* How long a gap in a device's work is, and what the thread that ended it did meanwhile.
 *
 * Lengths come from the device's own clock, so they add up exactly. The fitted times only say what
 * the host did. */
#pragma once

#include "analyzer/explain/state.h"

struct gap {
    uint64_t idle_ns, stall_ns;
};

/* A thread starts a call. */
void gaps_call(struct sweep *sweep, const struct event *event, enum cause cause);

/* The gap before a command, whose stall and busy time it adds to the device's figures. */
struct gap gaps_measure(struct sweep *sweep, const struct event *event);

/* Shares out the idle time before a command among its causes. */
struct idle gaps_blame(struct sweep *sweep, const struct event *event, struct gap gap);
