/* Host time in a few parts that a reader can act on, each running or blocked.
 *
 * A part is one of the user's lines with all that it calls, or the instructions of one compiled
 * function. One that much time reaches through different callers is split by them. */
#pragma once

#include "analyzer/profile/places.h"

struct host_part {
    struct place place; /* running prepare > smooth (app.c:42) */
    uint64_t time_ns;
    bool blocked;
};

struct host_piece {
    const struct stack *stack;
    uint64_t time_ns;
    bool blocked;
};

/* From struct host_piece to struct host_part, in no order. */
GArray *host_parts_of(const GArray *pieces);

/* These give struct host_part, the largest first. They add up to no more than the last argument,
 * which is the counted time that they divide. */

/* Of the part of the wall time that is outside OpenCL, summed over processes. */
GArray *host_parts_of_rest(const struct profile *profile, uint64_t rest_ns);

/* Of the idle time that the commands of these struct rows ended. */
GArray *host_parts_before(const struct profile *profile, const GPtrArray *commands,
                          uint64_t own_ns);
