#include "analyzer/explain/transfers.h"

/* Notes the sequences of transfers that the advice looks for. */
static void follow_transfer(const struct event *event, struct sweep_site *found, struct idle idle) {
    const struct site *site = found->site;
    struct sweep_device *device = found->device;
    uint64_t cost_ns = event_device_ns(event) + idle.wait_ns + idle.launch_ns;
    if (event->selected && site->op == device->last_op) {
        found->figures.chained++;
        found->figures.chained_ns += cost_ns;
    }
    device->last_trip = NULL;
    if ((site->op == OP_READ || site->op == OP_MAP) && event->record.command.bytes &&
        device->has_computed) {
        if (!device->download) {
            device->download = site;
            device->download_ns = 0;
        }
        device->download_ns += cost_ns;
    } else if ((site->op == OP_WRITE || site->op == OP_UNMAP) && device->download &&
               event->selected) {
        found->download = device->download;
        found->figures.round_trips++;
        found->figures.round_trip_own_ns += idle.own_ns;
        found->figures.round_trip_transfer_ns += device->download_ns + cost_ns;
        device->download_ns = 0;
        device->last_trip = &found->figures;
    }
}

static void place_transfer(struct sweep *sweep, const struct event *event,
                           struct sweep_site *found) {
    uint64_t kernels_ns = sweep->breakdown.until_ns[PART_KERNELS];
    found->figures.between_kernels +=
        event->selected && found->kernels_seen_ns && found->kernels_seen_ns < kernels_ns;
    found->kernels_seen_ns = MAX(kernels_ns, 1);
    breakdown_claim(&sweep->breakdown, PART_TRANSFERS, event->end_ns);
}

void transfers_take(struct sweep *sweep, const struct event *event, struct idle idle) {
    place_transfer(sweep, event, &sweep->sites[event->site_id]);
    follow_transfer(event, &sweep->sites[event->site_id], idle);
}
