/* Shares out a process's wall time, so that each moment counts once. Time only moves forwards. */
#ifndef CLPROF_ANALYZER_EXPLAIN_LEDGER_H
#define CLPROF_ANALYZER_EXPLAIN_LEDGER_H

#include "analyzer/explain/explain.h"

struct ledger {
    uint64_t now_ns, end_ns;
    uint64_t part_ns[PART_COUNT];
    uint64_t until_ns[PART_COUNT]; /* each part applies from now until then */
    uint64_t others_until_ns;      /* the latest of those, kernels aside */
    uint64_t wait_from_ns;         /* of the waits that last until until_ns[PART_LAUNCH] */
    /* Booked since a command last started: only its start shows what that time was. */
    uint64_t open_wait_ns, open_rest_ns;
};

/* Books the time up to `time_ns` for parts other than kernels. */
void ledger_book_others(struct ledger *ledger, uint64_t time_ns);

static inline void ledger_advance(struct ledger *ledger, uint64_t time_ns) {
    time_ns = MIN(time_ns, ledger->end_ns);
    uint64_t until_ns = MIN(time_ns, ledger->until_ns[PART_KERNELS]);
    if (until_ns > ledger->now_ns) {
        ledger->part_ns[PART_KERNELS] += until_ns - ledger->now_ns;
        ledger->now_ns = until_ns;
    }
    if (time_ns > ledger->now_ns) ledger_book_others(ledger, time_ns);
}

/* The part applies from now on. Waits are PART_LAUNCH. */
static inline void ledger_claim(struct ledger *ledger, enum part part, uint64_t until_ns) {
    if (part == PART_LAUNCH && ledger->until_ns[part] < ledger->now_ns)
        ledger->wait_from_ns = ledger->now_ns;
    ledger->until_ns[part] = MAX(ledger->until_ns[part], until_ns);
    if (part != PART_KERNELS) ledger->others_until_ns = MAX(ledger->others_until_ns, until_ns);
}

/* A command starts now, after a stall and before that a launch of these lengths. */
void ledger_start_command(struct ledger *ledger, uint64_t launch_ns, uint64_t stall_ns);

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

#endif
