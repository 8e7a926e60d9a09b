#include "analyzer/explain/waits.h"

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

void waits_close_at_once(struct sweep *sweep, struct open_wait *wait) {
    waits_close(sweep, wait);
}
