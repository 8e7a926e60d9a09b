#include "analyzer/export/axis.h"

#include "analyzer/base/each.h"
#include "analyzer/profile/labels.h"
#include "analyzer/ranks/ranks.h"
#include "analyzer/timeline/check.h"
#include "analyzer/trace/open.h"

int64_t axis_origin_ns(const struct profile *profile) {
    int64_t earliest_ns = INT64_MAX;
    FOR_EACH (const struct process, process, profile->processes) {
        struct clock clock = process_clock(profile, &process->identity);
        earliest_ns = MIN(earliest_ns, clock_shared_ns(&clock, process->identity.start_ns));
    }
    return earliest_ns;
}

bool axis_each(const struct report *report, axis_visitor *visit, void *data, GError **error) {
    const struct profile *profile = report->profile;
    int64_t origin = axis_origin_ns(profile);
    FOR_EACH (const struct process, process, profile->processes) {
        struct trace *trace = trace_open(process->identity.path, report->options, error);
        if (!trace) return false;
        if (process->corrected) trace_correct(trace);
        struct axis axis = {profile,
                            process,
                            trace,
                            timeline_open(trace, BY_ENQUEUE, NULL, NULL),
                            process_clock(profile, &process->identity),
                            origin};
        bool go_on = visit(&axis, data);
        timeline_close(axis.timeline);
        trace_close(trace);
        if (!go_on) break;
    }
    return true;
}

struct piece_visitor {
    int64_t origin_ns, from_ns, to_ns;
    void (*visit)(void *data, const struct path_piece *piece);
    void *data;
};

static void take_piece(void *data, const struct path_piece *piece) {
    const struct piece_visitor *visitor = data;
    struct path_piece placed = *piece;
    placed.from_ns = MAX(piece->from_ns - visitor->origin_ns, visitor->from_ns);
    placed.to_ns = MIN(piece->to_ns - visitor->origin_ns, visitor->to_ns);
    if (placed.from_ns < placed.to_ns) visitor->visit(visitor->data, &placed);
}

void axis_each_piece(const struct report *report,
                     void (*visit)(void *data, const struct path_piece *piece), void *data) {
    const struct filters *filters = &report->options->filters;
    struct piece_visitor visitor = {axis_origin_ns(report->profile), (int64_t)filters->from_ns,
                                    (int64_t)filters->to_ns ?: INT64_MAX, visit, data};
    if (!filters->kernels && !filters->buffers && !filters->devices && !filters->threads)
        path_each_piece(report->profile, take_piece, &visitor);
}

const struct event *axis_next(const struct axis *axis) {
    const struct event *event = timeline_next(axis->timeline);
    while (event && !event->selected) event = timeline_next(axis->timeline);
    return event;
}

uint64_t axis_ns(const struct axis *axis, uint64_t time_ns) {
    int64_t shared_ns = clock_shared_ns(&axis->clock, time_ns);
    return shared_ns > axis->origin_ns ? (uint64_t)shared_ns - (uint64_t)axis->origin_ns : 0;
}

struct stamps axis_stamps(const struct axis *axis, const struct event *event) {
    struct stamps placed = timeline_stamps(axis->timeline, event);
    uint64_t start_ns = axis_ns(axis, placed.start_ns);
    return (struct stamps){
        .queued_ns = axis_ns(axis, placed.queued_ns),
        .submit_ns = axis_ns(axis, placed.submit_ns),
        .start_ns = start_ns,
        .end_ns = MIN(axis_ns(axis, placed.end_ns), start_ns + event_device_ns(event)),
    };
}

const char *axis_queue_text(const struct axis *axis, uint32_t queue) {
    return intern_printf("queue %u: %s", queue,
                         device_label(axis->profile, axis->trace->queues[queue].device));
}

const struct stack *axis_host_code(const struct axis *axis, const struct event *event) {
    const struct host_sample_record *sample = &event->record.host_sample;
    if (sample->in_call || axis->trace->threads[event->thread].owner != OWNER_PROGRAM) return NULL;
    return stack_sampled(axis->trace->stacks[sample->stack]);
}
