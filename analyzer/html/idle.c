#include "analyzer/html/idle.h"

#include "analyzer/explain/state.h"
#include "analyzer/explain/sweep.h"
#include "analyzer/profile/labels.h"

/* A command's gap is what it adds to the sweep's figures. */
static void take_command(struct sweep *sweep, const struct event *event, uint64_t end_ns,
                         gap_visitor *visit, void *data) {
    const struct sweep_site *site = &sweep->sites[event->site_id];
    struct device_figures before = site->device->figures;
    uint64_t cause_ns[CAUSE_COUNT];
    memcpy(cause_ns, site->figures.idle_ns, sizeof cause_ns);
    sweep_take(sweep, event);

    uint32_t most = 0;
    for (uint32_t cause = 0; cause < CAUSE_COUNT; cause++) {
        cause_ns[cause] = site->figures.idle_ns[cause] - cause_ns[cause];
        if (cause_ns[cause] > cause_ns[most]) most = cause;
    }
    const struct device_figures *after = &site->device->figures;
    const uint64_t length_ns[] = {[GAP_IDLE] = after->idle_ns - before.idle_ns,
                                  [GAP_STALL] = after->stall_ns - before.stall_ns,
                                  [GAP_UNKNOWN] = after->unknown_ns - before.unknown_ns};
    for (uint32_t kind = 0; kind < G_N_ELEMENTS(length_ns); kind++) {
        if (!length_ns[kind]) continue;
        /* A stall comes last. */
        uint64_t lead_ns = length_ns[kind] + (kind == GAP_STALL ? 0 : length_ns[GAP_STALL]);
        uint64_t start_ns = end_ns - MIN(lead_ns, end_ns);
        visit(data, site->device->id,
              INTERN(struct gap_reason, event->site, kind, kind == GAP_IDLE ? most : 0), start_ns,
              start_ns + length_ns[kind]);
    }
}

void gaps_each(const struct axis *axis, gap_visitor *visit, void *data) {
    struct profile *scratch = profile_new();
    profile_add_process(scratch, &axis->process->identity);
    struct sweep *sweep = sweep_begin(axis->trace);
    struct timeline *timeline = timeline_open(axis->trace, BY_START, sweep_survey, sweep);
    sweep_surveyed(sweep, scratch);
    for (const struct event *event; (event = timeline_next(timeline));) {
        if (event->on_device && event->selected)
            take_command(sweep, event, axis_ns(axis, event->start_ns), visit, data);
        else
            sweep_take(sweep, event);
    }
    timeline_close(timeline);
    explanation_free(sweep_end(sweep, scratch));
    profile_free(scratch);
}

const char *gap_reason_text(const struct profile *profile, const struct gap_reason *reason) {
    static const char *const causes[CAUSE_COUNT] = {
        [CAUSE_BUILD] = "building a program",
        [CAUSE_MPI] = "in MPI",
        [CAUSE_CALL] = "creating or releasing objects",
        [CAUSE_WAIT] = "still waiting",
        [CAUSE_LAUNCH] = "launching it",
        [CAUSE_OWN] = "in its own code",
    };
    const char *label = site_title(profile, reason->site);
    switch (reason->kind) {
    case GAP_STALL: return intern_printf("preparing a first launch of %s", label);
    case GAP_UNKNOWN: return intern_printf("before %s: commands without times may have run", label);
    default:
        return intern_printf("before %s, whose thread was mostly %s", label, causes[reason->cause]);
    }
}
