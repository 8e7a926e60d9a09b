#include "analyzer/explain/waits.h"

/* Generous figures for what a device takes to start a command, and a host to wake. */
enum { START_NS = 20000, WAKE_NS = 200000 };

void waits_charge_anew(struct sweep *sweep, const struct open_wait *wait, uint64_t length_ns) {
    if (!wait->site || !length_ns) return;
    struct sweep_site *command = &sweep->sites[wait->last_site];
    struct wait_blame blame = {wait->site, command->site, length_ns};
    explanation_add_wait(sweep->explanation, &blame);
    command->waited = g_hash_table_lookup(sweep->explanation->wait_index, &blame);
}

void waits_offer_all_devices(struct sweep *sweep, struct open_wait *wait) {
    for (uint32_t id = 0; id < MIN(sweep->trace->device_count, MAX_FOLLOWED_DEVICES); id++)
        waits_offer_running(sweep, wait, &sweep->devices[id]);
}

/* While no timed command runs, the ledger books a wait as PART_LAUNCH. */
void waits_close_untimed(struct sweep *sweep, const struct open_wait *wait) {
    struct sweep_queue *queue = &sweep->queues[wait->last_queue];
    uint64_t booked_ns = sweep->ledger.part_ns[PART_LAUNCH];
    take_ns(&booked_ns, wait->launch_before_ns);
    uint64_t left_ns = MIN(booked_ns, wait->end_ns - wait->start_ns);
    take_ns(&left_ns, WAKE_NS + queue->untimed * START_NS);
    sweep->explanation->run.untimed_wait_ns += left_ns;
    queue->untimed = 0;
}

void waits_close_at_once(struct sweep *sweep, struct open_wait *wait) {
    waits_close(sweep, wait);
}
