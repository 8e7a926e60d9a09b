/* Shares out a process's wall time, so that each moment counts once. Time only moves forwards. */
#ifndef CLPROF_ANALYZER_EXPLAIN_LEDGER_H
#define CLPROF_ANALYZER_EXPLAIN_LEDGER_H

#include "analyzer/explain/explain.h"

struct ledger {
    uint64_t now_ns, end_ns;
    uint64_t part_ns[PART_COUNT];
    uint64_t until_ns[PART_COUNT]; /* each part applies from now until then */
    uint64_t others_until_ns;      /* the latest of those, kernels and waits aside */
    uint64_t wait_from_ns;         /* of the waits that last until until_ns[PART_LAUNCH] */
    /* Booked since a command last started: only its start shows what that time was. */
    uint64_t open_wait_ns, open_rest_ns;
};

/* Books what the parts between kernels and waits have of the time up to `time_ns`. */
void ledger_book_others(struct ledger *ledger, uint64_t time_ns);

static inline uint64_t ledger_book(struct ledger *ledger, enum part part, uint64_t until_ns) {
    if (until_ns <= ledger->now_ns) return 0;
    uint64_t length_ns = until_ns - ledger->now_ns;
    ledger->part_ns[part] += length_ns;
    ledger->now_ns = until_ns;
    return length_ns;
}

static inline void ledger_advance(struct ledger *ledger, uint64_t time_ns) {
    time_ns = MIN(time_ns, ledger->end_ns);
    ledger_book(ledger, PART_KERNELS, MIN(time_ns, ledger->until_ns[PART_KERNELS]));
    if (ledger->others_until_ns > ledger->now_ns) ledger_book_others(ledger, time_ns);
    if (ledger->until_ns[PART_LAUNCH] > ledger->now_ns)
        ledger->open_wait_ns +=
            ledger_book(ledger, PART_LAUNCH, MIN(time_ns, ledger->until_ns[PART_LAUNCH]));
    if (time_ns > ledger->now_ns) ledger->open_rest_ns += ledger_book(ledger, PART_REST, time_ns);
}

/* The part applies from now on. Waits are PART_LAUNCH. */
static inline void ledger_claim(struct ledger *ledger, enum part part, uint64_t until_ns) {
    if (part == PART_LAUNCH && ledger->until_ns[part] < ledger->now_ns)
        ledger->wait_from_ns = ledger->now_ns;
    ledger->until_ns[part] = MAX(ledger->until_ns[part], until_ns);
    if (part != PART_KERNELS && part != PART_LAUNCH)
        ledger->others_until_ns = MAX(ledger->others_until_ns, until_ns);
}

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

/* Moves open time between these two to another part. */
static inline void ledger_rebook(struct ledger *ledger, uint64_t from_ns, uint64_t to_ns,
                                 enum part part) {
    uint64_t waited_ns =
        overlap_ns(from_ns, to_ns, ledger->wait_from_ns, ledger->until_ns[PART_LAUNCH]);
    uint64_t rest_ns = take_ns(&ledger->open_rest_ns, to_ns - from_ns - waited_ns);
    ledger->part_ns[PART_REST] -= rest_ns;
    ledger->part_ns[part] += rest_ns;
    if (part == PART_LAUNCH) return;
    waited_ns = take_ns(&ledger->open_wait_ns, waited_ns);
    ledger->part_ns[PART_LAUNCH] -= waited_ns;
    ledger->part_ns[part] += waited_ns;
}

/* A command starts now, after a stall and before that a launch of these lengths. */
static inline void ledger_start_command(struct ledger *ledger, uint64_t launch_ns,
                                        uint64_t stall_ns) {
    uint64_t launched_ns = ledger->now_ns - stall_ns;
    if (stall_ns) ledger_rebook(ledger, launched_ns, ledger->now_ns, PART_STALL);
    if (ledger->open_rest_ns)
        ledger_rebook(ledger, launched_ns - launch_ns, launched_ns, PART_LAUNCH);
    ledger->open_wait_ns = ledger->open_rest_ns = 0;
}

#endif
