/* Places a device's START and END on the host's clock without the help of QUEUED.
 *
 * A command runs after its enqueue and before the host knows it to be over, which bounds the offset
 * between the clocks. One offset holds for as long as the bounds agree. When they do not, the clock
 * has drifted, wrapped or jumped, and the next offset begins. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A timed command, as the host knows it. */
struct execution {
    uint64_t ordinal, enter_ns, return_ns;
    uint64_t over_ns; /* it had ended by then */
    uint64_t queued_ns, start_ns, end_ns;
    uint32_t site, queue;
    bool has_queued;
};

/* What clocks may disagree by over this much of the host's time, without a fault in either. */
static inline uint64_t clock_tolerance_ns(uint64_t span_ns) {
    return 1000000 + span_ns / 512;
}

/* All zero is empty. */
struct clock_offsets {
    GArray *array;            /* struct ordinal_ns; the last is the least that its bounds allow */
    __int128 low_ns, high_ns; /* those bounds */
    uint64_t since_ns;        /* when the last began, on the host */
    uint64_t jumps;           /* changes that are too large for drift */
    bool outruns_host;        /* commands that follow each other take longer than the host allows */
};

/* `previous` is the command that had to end before this one could start, or NULL. */
void clock_offsets_add(struct clock_offsets *offsets, const struct execution *command,
                       const struct execution *previous);

/* Whether the device went straight on from one to the other, so that its clock did not jump. */
static inline bool execution_adjoins(const struct execution *command,
                                     const struct execution *previous) {
    return previous && command->start_ns - previous->end_ns <= 100000;
}
