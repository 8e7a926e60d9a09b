/* Finds out whether a device's stamps count ticks in place of nanoseconds.
 *
 * QUEUED lies within its enqueue call, so each two commands bound the length of a tick from both
 * sides. A wait that covers a command bounds it from above, and closely. */
#pragma once

#include "format/records.h"

/* All zero is a fit that knows nothing. */
struct clock_rate {
    uint64_t count;
    struct command_record first; /* since the clock last wrapped */
    double least_ns, most_ns;    /* of a tick, by QUEUED */
    double waited_ns;            /* the most by waits; 0 if unknown */
    uint64_t longest_ns;         /* of the host's times that these rest on */
};

/* Only for a command whose QUEUED is known. */
void clock_rate_add_command(struct clock_rate *rate, const struct command_record *command);

/* The host took this long from an enqueue to a wait's return, and the device from QUEUED to END. */
void clock_rate_add_wait(struct clock_rate *rate, uint64_t host_ns, uint64_t ticks);

/* The length of a tick. 0 unless the enqueues agree among themselves and rule out a nanosecond; NaN
 * if they do, but leave it open. */
double clock_rate_tick_ns(const struct clock_rate *rate);
