#include "analyzer/export/timeline.h"

#include "analyzer/clocks/clocks.h"
#include "analyzer/ranks/ranks.h"

struct timeline {
    const struct profile *profile;
    struct trace *trace;
    struct stream *stream;
    struct clocks *devices;
    struct rank_summary clock;
    int64_t origin_ns; /* the axis's zero on the clock that all processes share */
};

static int64_t origin_ns(const struct profile *profile) {
    int64_t earliest_ns = INT64_MAX;
    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process *process = profile->processes->pdata[i];
        struct rank_summary clock = process_clock(profile, &process->identity);
        earliest_ns = MIN(earliest_ns, clock_shared_ns(&clock, process->identity.start_ns));
    }
    return earliest_ns;
}

bool timeline_each(const struct report *report, timeline_visitor *visit, void *data,
                   GError **error) {
    const struct profile *profile = report->profile;
    struct timeline timeline = {.profile = profile, .origin_ns = origin_ns(profile)};
    bool ok = true;
    for (guint i = 0; ok && i < profile->processes->len; i++) {
        const struct process *process = profile->processes->pdata[i];
        timeline.trace = trace_open(process->identity.path, report->options, error);
        if (!timeline.trace) return false;
        timeline.clock = process_clock(profile, &process->identity);
        timeline.devices = clocks_fit(timeline.trace);
        timeline.stream = stream_open(timeline.trace);

        ok = visit(&timeline, data, error);

        stream_close(timeline.stream);
        clocks_free(timeline.devices);
        trace_close(timeline.trace);
    }
    return ok;
}

const struct trace *timeline_trace(const struct timeline *timeline) {
    return timeline->trace;
}

const char *timeline_queue_text(const struct timeline *timeline, uint32_t queue) {
    return intern_printf("queue %u: %s", queue,
                         device_label(timeline->profile, timeline->trace->queues[queue].device));
}

const struct event *timeline_next(struct timeline *timeline) {
    const struct event *event = stream_next(timeline->stream);
    while (event && !event->selected) event = stream_next(timeline->stream);
    return event;
}

uint64_t timeline_host_ns(const struct timeline *timeline, uint64_t time_ns) {
    int64_t shared_ns = clock_shared_ns(&timeline->clock, time_ns);
    return shared_ns > timeline->origin_ns ? (uint64_t)shared_ns - (uint64_t)timeline->origin_ns
                                           : 0;
}

struct stamps timeline_stamps(struct timeline *timeline, const struct event *event) {
    const struct command_record *command = &event->record.command;
    struct stamps placed = clocks_place(timeline->devices, command);
    uint64_t measured_ns = command->stamps.end_ns - command->stamps.start_ns;
    uint64_t start_ns = timeline_host_ns(timeline, placed.start_ns);
    return (struct stamps){
        .queued_ns = timeline_host_ns(timeline, placed.queued_ns),
        .submit_ns = timeline_host_ns(timeline, placed.submit_ns),
        .start_ns = start_ns,
        .end_ns = MIN(timeline_host_ns(timeline, placed.end_ns), start_ns + measured_ns),
    };
}
