#include "analyzer/timeline/stream.h"

#include "analyzer/timeline/correct.h"
#include "analyzer/trace/chunks.h"

#include <stdatomic.h>

struct stream {
    const struct trace *trace;
    struct cursor in;
    struct codec_state state;
    uint64_t count, skipped;
    bool filtered;
    uint64_t first_ns, last_ns; /* the time window, on the process's clock */
    uint64_t checkpoint_ns;
    struct corrector *corrector;
    struct event event;
    struct chunks chunks;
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
    stream->corrector = corrector_new(trace);
    stream->filtered = options_filtered(trace->options);
    stream->checkpoint_ns = trace->identity.start_ns;
    stream->first_ns = filters->from_ns ? trace->identity.start_ns + filters->from_ns : 0;
    stream->last_ns = filters->to_ns ? trace->identity.start_ns + filters->to_ns - 1 : UINT64_MAX;
    chunks_start(&stream->chunks, trace->fd, trace->size_bytes);
    stream->chunks.checked = !trace->damaged_chunks && !trace->cut;
    return stream;
}

void stream_close(struct stream *stream) {
    g_free(stream->corrector);
    g_free(stream);
}

uint64_t stream_skipped(const struct stream *stream) {
    return stream->skipped;
}

/* An event outlives the loss of its thread's or queue's definition: it gets the placeholder. */
static uint32_t known_id(uint32_t id, uint32_t count) {
    return id < count ? id : 0;
}

static void set_time(struct event *event, uint64_t start_ns, uint64_t length_ns) {
    event->start_ns = start_ns;
    event->end_ns = MAX(start_ns, start_ns + length_ns);
}

/* False when the site is not defined. */
static inline bool set_site(const struct trace *trace, struct event *event, uint32_t site,
                            uint32_t thread, uint32_t queue) {
    event->thread = known_id(thread, trace->thread_count);
    event->queue = known_id(queue, trace->queue_count);
    event->site_id = site;
    return site < trace->site_count && (event->site = trace->sites[site].site);
}

static bool set_region(const struct trace *trace, struct event *event, uint32_t region,
                       uint32_t thread) {
    event->thread = known_id(thread, trace->thread_count);
    return region < trace->region_count && trace->regions[region];
}

/* A thread that stays blocked has long samples, so the time window cuts those. */
static bool set_sample(const struct stream *stream, struct event *event) {
    struct host_sample_record *sample = &event->record.host_sample;
    event->thread = known_id(sample->thread, stream->trace->thread_count);
    sample->stack = known_id(sample->stack, stream->trace->stack_count);
    sample->duration_ns = MIN(sample->duration_ns, sample->time_ns);
    uint64_t from_ns = MAX(sample->time_ns - sample->duration_ns, stream->first_ns),
             to_ns = MIN(sample->time_ns, stream->last_ns);
    if (sample->state == HOST_BLOCKED && from_ns <= to_ns) {
        sample->time_ns = to_ns;
        sample->duration_ns = to_ns - from_ns;
    }
    if (host_sample_end_ns(sample) - sample->duration_ns > INT64_MAX) sample->to_end_ns = 0;
    set_time(event, sample->time_ns - 1, 1);
    return sample->state <= HOST_BLOCKED;
}

static bool set_message(const struct trace *trace, struct event *event) {
    struct message_record *message = &event->record.message;
    event->thread = known_id(message->thread, trace->thread_count);
    message->done_thread = known_id(message->done_thread, trace->thread_count);
    message->communicator = known_id(message->communicator, trace->communicator_count);
    set_time(event, message->posted_ns - 1, 1);
    return message->kind <= MESSAGE_SOME;
}

static bool set_dependency(const struct trace *trace, struct event *event) {
    struct dependency_record *dependency = &event->record.dependency;
    event->thread = known_id(dependency->thread, trace->thread_count);
    event->queue = known_id(dependency->queue, trace->queue_count);
    if (event->queue != dependency->queue) dependency->number = 0;
    set_time(event, dependency->time_ns - 1, 1);
    return dependency->kind <= DEPENDENCY_SET;
}

/* Completes the event from its record. False when that makes no sense. */
static bool resolve(struct stream *stream) {
    const struct trace *trace = stream->trace;
    struct event *event = &stream->event;
    struct record *record = &event->record;
    event->site = NULL;
    event->site_id = event->thread = event->queue = 0;
    event->timed = event->inferred = false;
    event->ordinal = stream->count;
    switch (record->kind) {
    case RECORD_COMMAND: {
        const struct command_record *command = &record->command;
        set_time(event, command->enter_ns, command->return_ns - command->enter_ns);
        if (!set_site(trace, event, command->site, command->thread, command->queue) ||
            !op_is_command(event->site->op))
            return false;
        correct_command(stream->corrector, event);
        return true;
    }
    case RECORD_CALL:
        set_time(event, record->call.enter_ns, record->call.duration_ns);
        return set_site(trace, event, record->call.site, record->call.thread, record->call.queue) &&
               !op_is_command(event->site->op);
    case RECORD_SITE_TOTAL:
        set_time(event, stream->checkpoint_ns, 0);
        if (!set_site(trace, event, record->site_total.site, record->site_total.thread, 0))
            return false;
        correct_total(stream->corrector, event);
        return record->site_total.errors <= record->site_total.calls;
    case RECORD_PENDING:
        set_time(event, record->pending.oldest_enter_ns, 0);
        return set_site(trace, event, record->pending.site, record->pending.thread,
                        record->pending.queue) &&
               op_is_command(event->site->op);
    case RECORD_REGION_SPAN:
        set_time(event, record->region_span.begin_ns, record->region_span.duration_ns);
        return set_region(trace, event, record->region_span.region, record->region_span.thread);
    case RECORD_REGION_TOTAL:
        set_time(event, stream->checkpoint_ns, 0);
        return set_region(trace, event, record->region_total.region, record->region_total.thread);
    case RECORD_FUNCTION_TOTAL:
        set_time(event, stream->checkpoint_ns, 0);
        record->function_total.function =
            known_id(record->function_total.function, trace->function_count);
        return true;
    case RECORD_MEMORY:
        set_time(event, record->memory.time_ns, 0);
        record->memory.buffer = known_id(record->memory.buffer, trace->buffer_count);
        return true;
    case RECORD_BLOCKED:
        set_time(event, record->blocked.enter_ns, 0);
        event->thread = known_id(record->blocked.thread, trace->thread_count);
        record->blocked.function = known_id(record->blocked.function, trace->function_count);
        record->blocked.stack = known_id(record->blocked.stack, trace->stack_count);
        return true;
    case RECORD_TIMELINE:
        set_time(event, record->timeline.time_ns, 0);
        return record->timeline.state <= TIMELINE_CAPTURING;
    case RECORD_CHECKPOINT:
        set_time(event, stream->checkpoint_ns = record->checkpoint.time_ns, 0);
        return true;
    case RECORD_HOST_SAMPLE: return set_sample(stream, event);
    case RECORD_MESSAGE: return set_message(trace, event);
    case RECORD_DEPENDENCY: return set_dependency(trace, event);
    case RECORD_ODDS: event->odds = record->odds.odds; return true;
    default: return false;
    }
}

static bool passes_filters(const struct stream *stream, const struct event *event) {
    const struct trace *trace = stream->trace;
    const struct filters *filters = &trace->options->filters;
    bool in_window = event->start_ns >= stream->first_ns && event->start_ns <= stream->last_ns;
    bool of_thread = trace->threads[event->thread].selected;
    switch (event->record.kind) {
    case RECORD_HOST_SAMPLE:
    case RECORD_MESSAGE:
    case RECORD_DEPENDENCY:
    case RECORD_REGION_SPAN:
    case RECORD_REGION_TOTAL: return of_thread && in_window;
    case RECORD_BLOCKED: return of_thread;
    case RECORD_FUNCTION_TOTAL:
        return in_window && !filters->kernels && !filters->buffers && !filters->devices &&
               !filters->threads;
    default:
        return !event->site || (trace->sites[event->site_id].selected && of_thread && in_window);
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

const struct event *stream_next(struct stream *stream) {
    for (;;) {
        int status = record_decode(&stream->in, &stream->state, &stream->event.record);
        if (status > 0 && resolve(stream)) break;
        stream->skipped += status != 0;
        if (status <= 0 && !next_chunk(stream)) return NULL;
    }
    stream->event.selected = !stream->filtered || passes_filters(stream, &stream->event);
    stream->count++;
    return &stream->event;
}
