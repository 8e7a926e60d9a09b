#include "analyzer/explain/breakdown.h"

static uint64_t count_until(struct breakdown *breakdown, enum part part, uint64_t until_ns) {
    uint64_t length_ns = until_ns - MIN(until_ns, breakdown->now_ns);
    breakdown->now_ns += length_ns;
    breakdown->part_ns[part] += length_ns;
    return length_ns;
}

void breakdown_advance(struct breakdown *breakdown, uint64_t time_ns) {
    time_ns = MIN(time_ns, breakdown->end_ns);
    for (; breakdown->claimed; breakdown->claimed &= breakdown->claimed - 1) {
        enum part part = __builtin_ctz(breakdown->claimed);
        uint64_t length_ns = count_until(breakdown, part, MIN(time_ns, breakdown->until_ns[part]));
        if (part == PART_LAUNCH) breakdown->open_wait_ns += length_ns;
        if (breakdown->until_ns[part] > time_ns) return;
    }
    breakdown->open_rest_ns += count_until(breakdown, PART_REST, time_ns);
}

void breakdown_claim(struct breakdown *breakdown, enum part part, uint64_t until_ns) {
    if (part == PART_LAUNCH && breakdown->until_ns[part] < breakdown->now_ns)
        breakdown->wait_from_ns = breakdown->now_ns;
    breakdown->until_ns[part] = MAX(breakdown->until_ns[part], until_ns);
    if (part != PART_REST) breakdown->claimed |= 1U << part;
}

/* Moves open time between these two to another part. */
static void reassign(struct breakdown *breakdown, uint64_t from_ns, uint64_t to_ns,
                     enum part part) {
    uint64_t waited_ns =
        overlap_ns(from_ns, to_ns, breakdown->wait_from_ns, breakdown->until_ns[PART_LAUNCH]);
    uint64_t rest_ns = take_ns(&breakdown->open_rest_ns, to_ns - from_ns - waited_ns);
    waited_ns = take_ns(&breakdown->open_wait_ns, waited_ns);
    breakdown->part_ns[PART_REST] -= rest_ns;
    breakdown->part_ns[PART_LAUNCH] -= waited_ns;
    breakdown->part_ns[part] += rest_ns + waited_ns;
}

void breakdown_start_command(struct breakdown *breakdown, uint64_t launch_ns, uint64_t stall_ns) {
    uint64_t launched_ns = breakdown->now_ns - stall_ns;
    if (stall_ns) reassign(breakdown, launched_ns, breakdown->now_ns, PART_STALL);
    if (launch_ns) reassign(breakdown, launched_ns - launch_ns, launched_ns, PART_LAUNCH);
    breakdown->open_wait_ns = breakdown->open_rest_ns = 0;
}
