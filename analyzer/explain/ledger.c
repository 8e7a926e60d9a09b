#include "analyzer/explain/ledger.h"

void ledger_book_others(struct ledger *ledger, uint64_t time_ns) {
    for (enum part part = PART_TRANSFERS;
         part < PART_STALL && MIN(time_ns, ledger->others_until_ns) > ledger->now_ns; part++)
        ledger_book(ledger, part, MIN(time_ns, ledger->until_ns[part]));
}
