#include "analyzer/timeline/timeline.h"

#include "analyzer/base/each.h"
#include "analyzer/timeline/clock_fit.h"
#include "analyzer/timeline/reorder.h"
#include "analyzer/timeline/stream.h"
#include "analyzer/timeline/watermark.h"

/* A fit takes 25 KB. Commands of further devices are placed by their own enqueue call alone. */
enum { MAX_FITS = 256 };

/* Queues share half of the lanes, and threads the rest. */
enum { QUEUE_LANES = REORDER_LANES / 2 };

/* The latest START of a queue, on both clocks. */
struct queue_start {
    uint64_t device_ns, host_ns;
};

struct timeline {
    const struct trace *trace;
    enum timeline_order order;
    uint64_t skipped;
    uint32_t fit_count;
    struct clock_fit *fits[MAX_FITS + 1]; /* by device id; [fit_count] is never finished */
    struct watermarks watermarks;

    /* Of the second pass. */
    struct stream *stream;
    struct reorder *reorder;
    struct queue_start *queues;
    guint block, stragglers_passed;
};

static struct clock_fit *fit_of(const struct timeline *timeline, uint32_t device_id) {
    return timeline->fits[MIN(device_id, timeline->fit_count)];
}

static struct clock_fit *command_fit(const struct timeline *timeline, const struct event *event) {
    return fit_of(timeline, timeline->trace->sites[event->site_id].device_id);
}

struct stamps timeline_stamps(struct timeline *timeline, const struct event *event) {
    return clock_fit_place(command_fit(timeline, event), &event->record.command);
}

/* ---- The first pass ---- */

static void fit_clocks(struct timeline *timeline, const struct event *event) {
    const struct record *record = &event->record;
    if (event->timed && event->has_queued)
        clock_fit_add_command(command_fit(timeline, event), &record->command,
                              event->site->blocking);
    if (record->kind != RECORD_CALL || !op_is_wait(event->site->op)) return;
    if (event->queue)
        clock_fit_add_wait(fit_of(timeline, timeline->trace->queues[event->queue].device_id),
                           &record->call);
    for (uint32_t id = 0; !event->queue && id < timeline->fit_count; id++)
        clock_fit_add_wait(timeline->fits[id], &record->call);
}

static void first_pass(struct timeline *timeline, survey_function *survey, void *data) {
    struct stream *stream = stream_open(timeline->trace);
    for (const struct event *event; (event = stream_next(stream));) {
        fit_clocks(timeline, event);
        watermarks_add(&timeline->watermarks, event);
        if (survey) survey(data, event);
    }
    timeline->skipped = stream_skipped(stream);
    stream_close(stream);
    for (uint32_t id = 0; id < timeline->fit_count; id++) clock_fit_finish(timeline->fits[id]);
    watermarks_finish(&timeline->watermarks);
}

void timeline_survey(const struct trace *trace, survey_function *survey, void *data) {
    struct stream *stream = stream_open(trace);
    for (const struct event *event; (event = stream_next(stream));) survey(data, event);
    stream_close(stream);
}

/* ---- The second pass ---- */

/* Returns its START. */
static uint64_t hold_execution(struct timeline *timeline, const struct event *event) {
    struct stamps host = timeline_stamps(timeline, event);
    /* Busy time is summed on the device's clock, so a queue's work keeps that clock's order even
     * where its stamps do not fit the host's. */
    if (event->site->op != OP_MARKER) {
        struct queue_start *latest = &timeline->queues[event->queue];
        uint64_t device_ns = event->record.command.stamps.start_ns;
        if (device_ns >= latest->device_ns) host.start_ns = MAX(host.start_ns, latest->host_ns);
        *latest = (struct queue_start){device_ns, host.start_ns};
    }
    struct event *held =
        reorder_hold(timeline->reorder, event->queue % QUEUE_LANES, event, host.start_ns);
    held->end_ns = MAX(host.start_ns, host.end_ns);
    held->on_device = true;
    return host.start_ns;
}

static void hold(struct timeline *timeline, const struct event *event) {
    uint64_t started_ns =
        event->timed && timeline->order == BY_START ? hold_execution(timeline, event) : 0;
    reorder_hold(timeline->reorder, QUEUE_LANES + event->thread % QUEUE_LANES, event,
                 event->start_ns)
        ->started_ns = started_ns;
}

/* Stragglers have been held from the start. */
static bool pass_straggler(struct timeline *timeline, const struct event *event) {
    const GArray *stragglers = timeline->watermarks.stragglers;
    guint next = timeline->stragglers_passed;
    if (next == stragglers->len ||
        g_array_index(stragglers, struct straggler, next).event.ordinal != event->ordinal)
        return false;
    timeline->stragglers_passed++;
    return true;
}

static void read_block(struct timeline *timeline) {
    for (uint64_t left = UINT64_C(1) << timeline->watermarks.block_log; left; left--) {
        const struct event *event = stream_next(timeline->stream);
        if (!event) break;
        if (event_has_time(event) && !pass_straggler(timeline, event)) hold(timeline, event);
    }
    timeline->block++;
}

const struct event *timeline_next(struct timeline *timeline) {
    const GArray *blocks = timeline->watermarks.blocks;
    for (; timeline->block < blocks->len; read_block(timeline)) {
        const struct event *event =
            reorder_next(timeline->reorder, g_array_index(blocks, uint64_t, timeline->block));
        if (event) return event;
    }
    return reorder_next(timeline->reorder, UINT64_MAX);
}

struct timeline *timeline_open(const struct trace *trace, enum timeline_order order,
                               survey_function *survey, void *data) {
    struct timeline *timeline = g_new(struct timeline, 1);
    *timeline = (struct timeline){.trace = trace,
                                  .order = order,
                                  .fit_count = MIN(trace->device_count, MAX_FITS),
                                  .stream = stream_open(trace),
                                  .reorder = reorder_new(),
                                  .queues = g_new0(struct queue_start, trace->queue_count)};
    for (uint32_t id = 0; id <= timeline->fit_count; id++) timeline->fits[id] = clock_fit_new();
    watermarks_init(&timeline->watermarks);
    first_pass(timeline, survey, data);
    FOR_EACH_IN (const struct straggler, straggler, timeline->watermarks.stragglers)
        hold(timeline, &straggler->event);
    return timeline;
}

void timeline_close(struct timeline *timeline) {
    for (uint32_t id = 0; id <= timeline->fit_count; id++) clock_fit_free(timeline->fits[id]);
    watermarks_clear(&timeline->watermarks);
    stream_close(timeline->stream);
    reorder_free(timeline->reorder);
    g_free(timeline->queues);
    g_free(timeline);
}

uint64_t timeline_skipped(const struct timeline *timeline) {
    return timeline->skipped;
}
