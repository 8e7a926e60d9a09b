#include "preload/output/stream.h"

#include "preload/base/definitions.h"
#include "preload/base/tracer.h"
#include "preload/output/skipped.h"
#include "preload/output/totals.h"
#include "preload/output/writer.h"
#include "timers/clock.h"

/* Writes count as blocked when this many chunks (3 MB) wait and none has gone for so long. */
enum { MAX_BACKLOG = 48 };
#define WRITE_TIMEOUT_NS MILLISECONDS(250)

static struct {
    struct lock lock;
    struct clock_map clock;
    struct write_job *events, *definitions; /* being filled */
    uint64_t sent_bytes, count;
    bool over_budget, writes_blocked, paused, capturing, has_skipped;
    enum stream_phase phase;
    struct timeline_record last_change;
} stream;

bool stream_lock(uint64_t timeout_ns) {
    if (!lock_acquire_within(&stream.lock, timeout_ns)) return false;
    clock_map_refine(&stream.clock);
    return true;
}

void stream_unlock(void) {
    lock_release(&stream.lock);
}

uint64_t stream_ns(uint64_t ticks) {
    return clock_map_ns(&stream.clock, ticks);
}

uint64_t stream_count(void) {
    return stream.count;
}

void stream_set_phase(enum stream_phase phase) {
    stream.phase = phase;
}

static void send(struct write_job **job) {
    writer_send(*job);
    *job = NULL;
}

static struct write_job *new_job(enum job_kind kind, const struct record *first) {
    struct write_job *job = writer_new_job(kind);
    if (!job || !chunk_add(&job->chunk, first)) tracer_count_loss();
    return job;
}

static void add_definition(const struct record *record) {
    enum job_kind kind = record->kind == RECORD_TEXT ? JOB_TEXTS : JOB_DEFINITIONS;
    struct write_job *job = stream.definitions;
    if (job && job->kind == kind && chunk_add(&job->chunk, record)) return;
    send(&stream.definitions);
    stream.definitions = new_job(kind, record);
}

void stream_flush(void) {
    /* A definition is queued before its id is used, so these cover all that has been drained. */
    definitions_take(add_definition, stream.phase != STREAM_OPEN);
    send(&stream.definitions);
    if (stream.events) stream.sent_bytes += stream.events->chunk.size;
    send(&stream.events);
    if (!writer_wait(MAX_BACKLOG, WRITE_TIMEOUT_NS)) stream.writes_blocked = true;
}

void stream_add(const struct record *record) {
    stream.count++;
    if (stream.events && chunk_add(&stream.events->chunk, record)) return;
    if (stream.events) stream_flush();
    stream.events = new_job(JOB_EVENTS, record);
}

static enum timeline_state state_now(void) {
    if (stream.writes_blocked) return TIMELINE_BLOCKED;
    return stream.over_budget ? TIMELINE_OVER_BUDGET : TIMELINE_ON;
}

/* Adds a TIMELINE record if the state has changed. */
static void record_state(uint64_t time_ns) {
    enum timeline_state state = stream.paused ? TIMELINE_PAUSED : state_now();
    if (state == TIMELINE_ON && stream.capturing) state = TIMELINE_CAPTURING;
    if (state == stream.last_change.state || stream.phase == STREAM_CLOSED) return;
    /* Records come only roughly in order, and no span of time may be counted twice. */
    stream.last_change = (struct timeline_record){MAX(time_ns, stream.last_change.time_ns), state};
    stream_add(&(struct record){.kind = RECORD_TIMELINE, .timeline = stream.last_change});
}

enum timeline_state stream_state(void) {
    if (stream.writes_blocked && writer_wait(0, 0)) {
        stream.writes_blocked = false;
        record_state(stream_ns(clock_ticks()));
    }
    return state_now();
}

static inline bool can_send(void) {
    return !stream.writes_blocked && stream.phase != STREAM_CLOSED;
}

static inline bool timeline_has_room(void) {
    size_t filled = stream.events ? stream.events->chunk.size : 0;
    if (stream.sent_bytes + filled >= tracer.settings.max_size_bytes) stream.over_budget = true;
    return !stream.over_budget && can_send();
}

static inline void add_or_sum(const struct record *record, uint64_t time_ns, uint32_t odds,
                              uint64_t bytes) {
    if (timeline_has_room()) {
        if (odds) stream_add(&(struct record){.kind = RECORD_ODDS, .odds = {odds}});
        stream_add(record);
        return;
    }
    record_state(time_ns);
    if (record->kind == RECORD_HOST_SAMPLE)
        tracer.lost_samples++;
    else if (totals_add(record, odds, bytes) && can_send())
        totals_take(stream_add);
}

/* Converts a start and a duration from ticks, and returns the start. A duration can be slightly
 * negative, because the counters of different cores can be a few ticks apart. */
static inline uint64_t convert_span(uint64_t *start, uint64_t *duration) {
    uint64_t start_ns = stream_ns(*start);
    *duration = (int64_t)*duration > 0 ? stream_ns(*start + *duration) - start_ns : 0;
    return *start = start_ns;
}

/* The fields are set one by one, because GCC would first clear the record with a slow string
 * instruction. The state tells whether the error or the stamps are valid. */
static inline void consume_command(const struct ring_command *slot) {
    const struct enqueued *from = &slot->enqueued;
    struct record record;
    struct command_record *command = &record.command;
    record.kind = RECORD_COMMAND;
    command->site = from->site;
    command->thread = from->thread;
    command->queue = from->queue;
    command->state = from->state;
    command->error = slot->error;
    command->number = from->number;
    command->enter_ns = from->enter_ticks;
    command->bytes = from->bytes;
    command->stamps = slot->stamps;
    uint64_t duration = from->return_ticks - from->enter_ticks;
    uint64_t time_ns = convert_span(&command->enter_ns, &duration);
    command->return_ns = time_ns + duration;
    add_or_sum(&record, time_ns, from->state == COMMAND_SAMPLED ? from->odds : 0, 0);
}

static void write_skipped(void) {
    stream.has_skipped = false;
    skipped_take(stream_add);
}

/* Counts of a long pause may take up to half the budget, and leave the rest to the timeline. */
static void skip(const struct message_record *message, uint32_t gap) {
    if (stream.over_budget || message->kind > MESSAGE_RECEIVE) return;
    if (!skipped_add(message, gap)) {
        if (can_send() && stream.sent_bytes < tracer.settings.max_size_bytes / 2) write_skipped();
        if (!skipped_add(message, gap)) tracer_count_loss();
    }
    stream.has_skipped = true;
}

static void consume_message(const struct ring_message *slot) {
    struct record record;
    struct message_record *message = &record.message;
    record.kind = RECORD_MESSAGE;
    *message = slot->record;
    message->posted_ns = stream_ns(message->posted_ns);
    if (message->done_ns) message->done_ns = stream_ns(message->done_ns);
    if (!timeline_has_room()) {
        record_state(MAX(message->posted_ns, message->done_ns));
        skip(message, slot->gap);
    } else if (slot->gap) {
        skip(message, slot->gap);
    } else {
        if (stream.has_skipped) write_skipped();
        stream_add(&record);
    }
}

static void consume_other(const struct ring_slot *slot) {
    struct record record;
    uint64_t time_ns, bytes = 0;
    record.kind = slot->kind;
    switch (slot->kind) {
    case RECORD_MESSAGE: consume_message(&slot->message); return;
    case RECORD_CALL:
        record.call = slot->call.record;
        if (slot->call.has_bytes) bytes = record.call.value;
        time_ns = convert_span(&record.call.enter_ns, &record.call.duration_ns);
        break;
    case RECORD_REGION_SPAN:
        record.region_span = slot->region_span;
        time_ns = convert_span(&record.region_span.begin_ns, &record.region_span.duration_ns);
        break;
    case RECORD_MEMORY:
        record.memory = slot->memory;
        time_ns = record.memory.time_ns = stream_ns(slot->memory.time_ns);
        break;
    case RECORD_DEPENDENCY:
        record.dependency = slot->dependency;
        time_ns = record.dependency.time_ns = stream_ns(slot->dependency.time_ns);
        break;
    case RECORD_HOST_SAMPLE:
        record.host_sample = slot->host_sample;
        time_ns = record.host_sample.time_ns;
        break;
    default:
        stream.paused = slot->timeline.state == TIMELINE_PAUSED;
        stream.capturing = slot->timeline.state == TIMELINE_CAPTURING;
        record_state(stream_ns(slot->timeline.time_ns));
        return;
    }
    add_or_sum(&record, time_ns, 0, bytes);
}

static inline void consume(const struct ring_slot *slot) {
    if (slot->kind == RECORD_COMMAND)
        consume_command(&slot->command);
    else
        consume_other(slot);
}

void stream_drain(struct ring *ring) {
    ring_drain(ring, consume);
    if (stream.has_skipped && !stream.paused && timeline_has_room()) write_skipped();
}

void stream_after_fork(void) {
    memset(&stream, 0, sizeof stream);
    totals_clear();
    skipped_clear();
    writer_after_fork();
}
