#include "analyzer/explain/ledger.h"

void ledger_book_others(struct ledger *ledger, uint64_t time_ns) {
    for (int part = PART_TRANSFERS; part < PART_REST && ledger->others_until_ns > ledger->now_ns;
         part++) {
        if (ledger->until_ns[part] <= ledger->now_ns) continue;
        uint64_t length_ns = MIN(time_ns, ledger->until_ns[part]) - ledger->now_ns;
        ledger->part_ns[part] += length_ns;
        ledger->now_ns += length_ns;
        if (part == PART_LAUNCH) ledger->open_wait_ns += length_ns;
    }
    ledger->part_ns[PART_REST] += time_ns - ledger->now_ns;
    ledger->open_rest_ns += time_ns - ledger->now_ns;
    ledger->now_ns = time_ns;
}

static inline void rebook(struct ledger *ledger, uint64_t from_ns, uint64_t to_ns, enum part part) {
    uint64_t waited_ns =
        overlap_ns(from_ns, to_ns, ledger->wait_from_ns, ledger->until_ns[PART_LAUNCH]);
    uint64_t rest_ns = take_ns(&ledger->open_rest_ns, to_ns - from_ns - waited_ns);
    waited_ns = take_ns(&ledger->open_wait_ns, waited_ns);
    ledger->part_ns[PART_LAUNCH] -= waited_ns;
    ledger->part_ns[PART_REST] -= rest_ns;
    ledger->part_ns[part] += waited_ns + rest_ns;
}

void ledger_start_command(struct ledger *ledger, uint64_t launch_ns, uint64_t stall_ns) {
    uint64_t stalled_from_ns = ledger->now_ns - MIN(stall_ns, ledger->now_ns);
    if (stall_ns) rebook(ledger, stalled_from_ns, ledger->now_ns, PART_STALL);
    rebook(ledger, stalled_from_ns - MIN(launch_ns, stalled_from_ns), stalled_from_ns, PART_LAUNCH);
    ledger->open_wait_ns = ledger->open_rest_ns = 0;
}
