#include "preload/output/stream.h"

#include "preload/definitions.h"
#include "preload/output/totals.h"
#include "preload/output/writer.h"
#include "preload/thread.h"
#include "timers/clock.h"

enum { MAX_BACKLOG = 48 }; /* chunks: 3 MB */
#define STALL_NS MILLISECONDS(250)

static struct stream {
    struct lock lock;
    struct clock_map clock;
    struct parcel *events, *definitions;
    uint64_t sent_bytes, count;
    bool over_budget, stalled, paused;
    enum stream_phase phase;
    struct timeline_record announced;
} stream;

bool stream_lock(uint64_t limit_ns) {
    return lock_try(&stream.lock) || lock_take_within(&stream.lock, limit_ns);
}

void stream_unlock(void) {
    lock_drop(&stream.lock);
}

uint64_t stream_ns(uint64_t ticks) {
    return clock_map_ns(&stream.clock, ticks);
}

uint64_t stream_count(void) {
    return stream.count;
}

static void send(struct parcel **parcel) {
    if (*parcel) writer_send(*parcel);
    *parcel = NULL;
}

static void add_definition(const struct record *record) {
    enum parcel_kind kind = record->kind == RECORD_TEXT ? PARCEL_TEXTS : PARCEL_DEFINITIONS;
    struct parcel *parcel = stream.definitions;
    if (parcel && parcel->kind == kind && chunk_add(&parcel->chunk, record)) return;
    send(&stream.definitions);
    if ((stream.definitions = writer_parcel(kind)))
        chunk_add(&stream.definitions->chunk, record);
    else
        tracer_lose();
}

void stream_flush(void) {
    /* A definition is queued before its id is used, so these cover all that has been drained. */
    definitions_take(add_definition, stream.phase != STREAM_RUNNING);
    send(&stream.definitions);
    if (stream.events) stream.sent_bytes += stream.events->chunk.size;
    send(&stream.events);
    if (!writer_wait(MAX_BACKLOG, STALL_NS)) stream.stalled = true;
}

void stream_add(const struct record *record) {
    stream.count++;
    if (stream.events && chunk_add(&stream.events->chunk, record)) return;
    if (stream.events) stream_flush();
    if ((stream.events = writer_parcel(PARCEL_EVENTS)))
        chunk_add(&stream.events->chunk, record);
    else
        tracer_lose();
}

static enum timeline_state state_now(void) {
    if (stream.stalled) return TIMELINE_STALLED;
    return stream.over_budget ? TIMELINE_OVER_BUDGET : TIMELINE_ON;
}

static void announce(uint64_t time_ns) {
    enum timeline_state state = stream.paused ? TIMELINE_PAUSED : state_now();
    if (state == stream.announced.state || stream.phase == STREAM_CLOSED) return;
    /* Events come only roughly in order, and no span may be counted twice. */
    if (time_ns > stream.announced.time_ns) stream.announced.time_ns = time_ns;
    stream.announced.state = state;
    stream_add(&(struct record){.kind = RECORD_TIMELINE, .timeline = stream.announced});
}

enum timeline_state stream_state(void) {
    if (stream.stalled && writer_wait(0, 0)) {
        stream.stalled = false;
        announce(stream_ns(clock_ticks()));
    }
    return state_now();
}

void stream_set_phase(enum stream_phase phase) {
    stream.phase = phase;
}

static inline bool timeline_has_room(void) {
    size_t filled = stream.events ? stream.events->chunk.size : 0;
    if (stream.sent_bytes + filled >= tracer.settings.max_size_bytes) stream.over_budget = true;
    return !stream.over_budget && !stream.stalled && stream.phase != STREAM_CLOSED;
}

static inline void place(const struct record *record, uint64_t time_ns, uint32_t odds) {
    if (timeline_has_room()) {
        if (odds) stream_add(&(struct record){.kind = RECORD_ODDS, .odds = {odds}});
        stream_add(record);
        return;
    }
    announce(time_ns);
    if (totals_add(record, odds) && !stream.stalled && stream.phase != STREAM_CLOSED)
        totals_take(stream_add);
}

/* Counters of different cores can be a few ticks apart. */
static uint64_t span_ns(uint64_t start_ticks, uint64_t start_ns, uint64_t ticks) {
    return (int64_t)ticks > 0 ? stream_ns(start_ticks + ticks) - start_ns : 0;
}

static inline void consume_command(const struct command_record *event) {
    struct record record;
    struct command_record *command = &record.command;
    record.kind = RECORD_COMMAND;
    *command = *event;
    command->enter_ns = stream_ns(event->enter_ns);
    command->return_ns = command->enter_ns + span_ns(event->enter_ns, command->enter_ns,
                                                     event->return_ns - event->enter_ns);
    uint32_t odds = command->state >> STATE_ODDS_SHIFT;
    if (odds) command->state = COMMAND_SAMPLED;
    place(&record, command->enter_ns, odds);
}

static void consume_other(const struct event *event) {
    struct record record;
    uint64_t time_ns;
    record.kind = event->kind;
    switch (event->kind) {
    case RECORD_CALL:
        record.call = event->call;
        record.call.enter_ns = time_ns = stream_ns(event->call.enter_ns);
        record.call.duration_ns = span_ns(event->call.enter_ns, time_ns, event->call.duration_ns);
        break;
    case RECORD_MEMORY:
        record.memory = event->memory;
        record.memory.time_ns = time_ns = stream_ns(event->memory.time_ns);
        break;
    case RECORD_REGION_SPAN:
        record.region_span = event->region_span;
        record.region_span.begin_ns = time_ns = stream_ns(event->region_span.begin_ns);
        record.region_span.duration_ns =
            span_ns(event->region_span.begin_ns, time_ns, event->region_span.duration_ns);
        break;
    default:
        stream.paused = event->timeline.state == TIMELINE_PAUSED;
        announce(stream_ns(event->timeline.time_ns));
        return;
    }
    place(&record, time_ns, 0);
}

static void consume(const struct event *event) {
    if (event->kind == RECORD_COMMAND)
        consume_command(&event->command);
    else
        consume_other(event);
}

void stream_drain(void) {
    clock_map_refine(&stream.clock);
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        ring_drain(&thread->ring, consume);
}

void stream_forget(void) {
    memset(&stream, 0, sizeof stream);
    totals_forget();
}
