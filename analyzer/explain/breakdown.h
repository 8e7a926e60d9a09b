/* Shares out a process's wall time among its parts, so that each moment counts once. Time only
 * moves forwards. */
#pragma once

#include "analyzer/explain/explanation.h"

struct breakdown {
    uint64_t now_ns, end_ns;
    uint64_t part_ns[PART_COUNT];
    uint64_t until_ns[PART_COUNT]; /* each part applies from now until then */
    unsigned claimed;              /* a bit for each part that may still apply */
    uint64_t wait_from_ns;         /* of the waits that last until until_ns[PART_LAUNCH] */
    /* Counted since a command last started: only its start shows what that time was. */
    uint64_t open_wait_ns, open_rest_ns;
};

/* Counts the time up to then. */
void breakdown_advance(struct breakdown *breakdown, uint64_t time_ns);

/* The part applies from now on. Waits are PART_LAUNCH. */
void breakdown_claim(struct breakdown *breakdown, enum part part, uint64_t until_ns);

/* A command starts now, after a stall and before that a launch of these lengths. */
void breakdown_start_command(struct breakdown *breakdown, uint64_t launch_ns, uint64_t stall_ns);

static inline uint64_t overlap_ns(uint64_t from_a, uint64_t to_a, uint64_t from_b, uint64_t to_b) {
    uint64_t from_ns = MAX(from_a, from_b), to_ns = MIN(to_a, to_b);
    return to_ns > from_ns ? to_ns - from_ns : 0;
}

/* Takes as much of what is wanted as is left. */
static inline uint64_t take_ns(uint64_t *left_ns, uint64_t wanted_ns) {
    uint64_t taken_ns = MIN(*left_ns, wanted_ns);
    *left_ns -= taken_ns;
    return taken_ns;
}
