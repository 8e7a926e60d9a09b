/* The sweep's step for a transfer: what it costs beside the kernels, and what it follows. */
#include "analyzer/explain/sweep.h"

/* Notes the sequences of transfers that the advice looks for. */
static void follow_transfer(const struct step *step, struct sweep_site *found, struct idle idle) {
    const struct site *site = found->site;
    struct sweep_device *device = found->device;
    uint64_t cost_ns = step->duration_ns + idle.wait_ns + idle.launch_ns;
    if (step->selected && site->op == device->last_op) {
        found->figures.chained++;
        found->figures.chained_ns += cost_ns;
    }
    device->last_trip = NULL;
    if ((site->op == OP_READ || site->op == OP_MAP) && device->has_computed) {
        if (!device->download) {
            device->download = site;
            device->download_ns = 0;
        }
        device->download_ns += cost_ns;
    } else if ((site->op == OP_WRITE || site->op == OP_UNMAP) && device->download &&
               step->selected) {
        found->download = device->download;
        found->figures.round_trips++;
        found->figures.round_trip_own_ns += idle.own_ns;
        found->figures.round_trip_transfer_ns += device->download_ns + cost_ns;
        device->download_ns = 0;
        device->last_trip = &found->figures;
    }
}

void transfers_settle(struct sweep *sweep) {
    uint64_t transfers_ns = sweep->ledger.part_ns[PART_TRANSFERS];
    if (sweep->transfer && transfers_ns > sweep->transfers_before_ns)
        sweep->transfer->alone_ns += transfers_ns - sweep->transfers_before_ns;
    sweep->transfers_before_ns = transfers_ns;
}

static void place_transfer(struct sweep *sweep, const struct step *step, struct sweep_site *found) {
    uint64_t kernels_ns = sweep->ledger.until_ns[PART_KERNELS];
    transfers_settle(sweep);
    /* While an earlier transfer still runs, this one costs nothing. */
    sweep->transfers_before_ns += overlap_ns(step->start_ns, step->end_ns, kernels_ns,
                                             sweep->ledger.until_ns[PART_TRANSFERS]);
    sweep->transfer = step->selected ? &found->figures : NULL;
    found->figures.between_kernels +=
        step->selected && found->kernels_seen_ns && found->kernels_seen_ns < kernels_ns;
    found->kernels_seen_ns = MAX(kernels_ns, 1);
    ledger_claim(&sweep->ledger, PART_TRANSFERS, step->end_ns);
}

void transfers_take(struct sweep *sweep, const struct step *step, struct idle idle) {
    place_transfer(sweep, step, &sweep->sites[step->site]);
    follow_transfer(step, &sweep->sites[step->site], idle);
}
