/* Decodes a trace's events, checks their ids, and tells which pass the filters. */
#include "analyzer/trace/chunks.h"
#include "analyzer/trace/trace.h"
#include "format/stamps.h"

#include <stdatomic.h>

enum { BATCH = 1 };

struct stream {
    const struct trace *trace;
    struct events rest; /* of the batch, for stream_next() */
    struct cursor in;
    struct codec_state state;
    uint64_t skipped;
    bool filtered;
    uint64_t first_ns, last_ns; /* the time window, on the process's clock */
    uint64_t round_ns;          /* the last checkpoint: totals have no time of their own */
    struct chunks chunks;
    struct event batch[BATCH];
};

static _Atomic uint64_t progress_bytes;

uint64_t stream_progress_bytes(void) {
    return progress_bytes;
}

struct stream *stream_open(const struct trace *trace) {
    struct stream *stream = g_new(struct stream, 1);
    memset(stream, 0, offsetof(struct stream, chunks));
    const struct filters *filters = &trace->options->filters;
    stream->trace = trace;
    stream->filtered = options_filtered(trace->options);
    stream->round_ns = trace->identity.start_ns;
    stream->first_ns = filters->from_ns ? trace->identity.start_ns + filters->from_ns : 0;
    stream->last_ns = filters->to_ns ? trace->identity.start_ns + filters->to_ns - 1 : UINT64_MAX;
    chunks_start(&stream->chunks, trace->fd, trace->size_bytes);
    stream->chunks.checked = !trace->damaged_chunks && !trace->cut;
    return stream;
}

void stream_close(struct stream *stream) {
    g_free(stream);
}

uint64_t stream_skipped(const struct stream *stream) {
    return stream->skipped;
}

/* An event outlives the loss of its thread's or queue's definition: it gets the placeholder. */
static inline uint32_t clamp_id(uint32_t *id, uint32_t count) {
    if (G_UNLIKELY(*id >= count)) *id = 0;
    return *id;
}

static inline bool in_window(const struct stream *stream, uint64_t time_ns) {
    return time_ns >= stream->first_ns && time_ns <= stream->last_ns;
}

static inline bool thread_selected(const struct stream *stream, uint32_t *thread) {
    return stream->trace->threads[clamp_id(thread, stream->trace->thread_count)].selected;
}

static inline bool take_site(const struct trace *trace, struct event *event, uint32_t id) {
    return id < trace->site_count && (event->site = trace->sites[id].site);
}

static bool passes(const struct stream *stream, uint32_t site, uint32_t *thread, uint64_t time_ns) {
    return thread_selected(stream, thread) && stream->trace->sites[site].selected &&
           in_window(stream, time_ns);
}

/* These two leave the filters to filter_frequent(). */

static bool check_command(const struct trace *trace, struct event *event) {
    struct command_record *command = &event->record.command;
    event->selected = true;
    event->timed = false;
    if (G_LIKELY(command->state <= COMMAND_SAMPLED && stamps_valid(&command->stamps)))
        event->timed = true;
    clamp_id(&command->thread, trace->thread_count);
    clamp_id(&command->queue, trace->queue_count);
    return take_site(trace, event, command->site) && op_is_command(event->site->op);
}

static bool check_call(const struct trace *trace, struct event *event) {
    struct call_record *call = &event->record.call;
    event->selected = true;
    event->timed = false;
    clamp_id(&call->thread, trace->thread_count);
    clamp_id(&call->queue, trace->queue_count);
    return take_site(trace, event, call->site) && !op_is_command(event->site->op);
}

static void filter_frequent(const struct stream *stream, struct event *event) {
    struct command_record *command = &event->record.command;
    struct call_record *call = &event->record.call;
    if (event->record.kind == RECORD_COMMAND)
        event->selected = passes(stream, command->site, &command->thread, command->enter_ns);
    else if (event->record.kind == RECORD_CALL)
        event->selected = passes(stream, call->site, &call->thread, call->enter_ns);
}

static bool check_site_total(struct stream *stream, struct site_total_record *total) {
    if (!take_site(stream->trace, stream->batch, total->site)) return false;
    stream->batch->selected = passes(stream, total->site, &total->thread, stream->round_ns);
    return total->errors <= total->calls;
}

static bool check_pending(struct stream *stream, struct pending_record *pending) {
    struct event *event = stream->batch;
    if (!take_site(stream->trace, event, pending->site)) return false;
    clamp_id(&pending->queue, stream->trace->queue_count);
    event->selected = passes(stream, pending->site, &pending->thread, pending->oldest_enter_ns);
    return op_is_command(event->site->op);
}

static bool take_region(struct stream *stream, uint32_t id, uint32_t *thread, uint64_t time_ns) {
    stream->batch->selected = thread_selected(stream, thread) && in_window(stream, time_ns);
    return id < stream->trace->region_count && stream->trace->regions[id];
}

static bool check_function_total(struct stream *stream, struct function_total_record *total) {
    const struct filters *filters = &stream->trace->options->filters;
    clamp_id(&total->function, stream->trace->function_count);
    stream->batch->selected = !filters->kernels && !filters->buffers && !filters->devices &&
                              !filters->threads && in_window(stream, stream->round_ns);
    return true;
}

static bool check_any(struct stream *stream, struct record *record) {
    const struct trace *trace = stream->trace;
    struct event *event = stream->batch;
    event->site = NULL;
    event->selected = true;
    event->timed = false;
    switch (record->kind) {
    case RECORD_COMMAND: return check_command(trace, event);
    case RECORD_CALL: return check_call(trace, event);
    case RECORD_SITE_TOTAL: return check_site_total(stream, &record->site_total);
    case RECORD_PENDING: return check_pending(stream, &record->pending);
    case RECORD_REGION_SPAN:
        return take_region(stream, record->region_span.region, &record->region_span.thread,
                           record->region_span.begin_ns);
    case RECORD_REGION_TOTAL:
        return take_region(stream, record->region_total.region, &record->region_total.thread,
                           stream->round_ns);
    case RECORD_FUNCTION_TOTAL: return check_function_total(stream, &record->function_total);
    case RECORD_MEMORY: clamp_id(&record->memory.buffer, trace->buffer_count); return true;
    case RECORD_BLOCKED:
        clamp_id(&record->blocked.function, trace->function_count);
        clamp_id(&record->blocked.stack, trace->stack_count);
        event->selected = thread_selected(stream, &record->blocked.thread);
        return true;
    case RECORD_ODDS: return true;
    case RECORD_TIMELINE: return record->timeline.state <= TIMELINE_PAUSED;
    case RECORD_CHECKPOINT: stream->round_ns = record->checkpoint.time_ns; return true;
    default: return false;
    }
}

static bool next_chunk(struct stream *stream) {
    struct chunk_view view;
    while (chunks_next(&stream->chunks, &view)) {
        progress_bytes += view.size;
        if (view.kind != CHUNK_EVENTS) continue;
        stream->in = view.records;
        stream->state = (struct codec_state){0};
        return true;
    }
    stream->in = (struct cursor){0};
    return false;
}

struct events stream_read(struct stream *stream) {
    struct record *record = &stream->batch->record;
    struct event *end = stream->batch;
    while (end == stream->batch) {
        int status = record_decode(&stream->in, &stream->state, record);
        if (status > 0 && check_any(stream, record))
            end++;
        else
            stream->skipped += status != 0;
        if (status <= 0 && !next_chunk(stream)) return (struct events){0};
    }
    if (stream->filtered)
        for (struct event *event = stream->batch; event < end; event++)
            filter_frequent(stream, event);
    return (struct events){stream->batch, end};
}

const struct event *stream_next(struct stream *stream) {
    if (stream->rest.first == stream->rest.end) stream->rest = stream_read(stream);
    return stream->rest.first ? stream->rest.first++ : NULL;
}
