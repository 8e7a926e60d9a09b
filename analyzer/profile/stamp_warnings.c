#include "analyzer/profile/stamp_warnings.h"

#include "analyzer/base/each.h"

static void warn(struct profile *profile, const struct device *device, const char *what) {
    profile_warn(profile, STAMP_WARNING_START "%s (%s %s) %s", device->name, device->platform,
                 device->driver, what);
}

static void warn_of_correction(struct profile *profile, const struct device *device,
                               const struct device_correction *correction) {
    if (correction->left_out) {
        warn(profile, device,
             "gives times that leave the host's waits unexplained, or run at an unknown rate.");
        return;
    }
    if (correction->tick_ns != 0)
        warn(profile, device,
             intern_printf(
                 "counts time in ticks of %.3g ns, by the host's clock. Its times are converted.",
                 correction->tick_ns));
    if (correction->offsets)
        warn(profile, device,
             "has a clock that wraps or jumps, or one of its own for START and END. Durations are "
             "kept, and the host's calls tell when they began.");
    if (correction->late_buffers)
        warn(profile, device,
             "puts a command buffer's START at its end. Each counts from its enqueue or its "
             "predecessor's END, which is an upper estimate (~).");
}

void warn_of_stamps(const struct trace *trace, struct profile *profile) {
    for (uint32_t id = 0; trace->corrections && id < trace->device_count; id++)
        warn_of_correction(profile, trace->devices[id], &trace->corrections[id]);
    FOR_EACH (const struct row, row, profile->rows)
        if (row->figures.invalid && row->site->op != OP_MARKER)
            warn(
                profile, row->site->device,
                "gave invalid times: missing, or at odds with the host's clock. They are left out, "
                "and totals that lack some are marked (>).");
}
