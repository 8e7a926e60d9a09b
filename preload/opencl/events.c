#include "preload/opencl/events.h"

#include "preload/opencl/capture_hooks.h"

#include <stdlib.h>

enum { SET_BITS = 13, WAYS = 4, NUMBER_BITS = 39 };

/* A name is a queue's id and a number. `check` is that and the handle in one word, so an entry that
 * two threads have written at once matches no event. */
struct entry {
    _Atomic uint64_t check, name;
};

static _Alignas(CACHE_LINE) struct entry table[1 << SET_BITS][WAYS];

static _Atomic uint64_t user_events, user_events_set;

THREAD_LOCAL struct callback_note callback_note;

static uint64_t name_for(uint32_t queue, uint64_t number) {
    return number >> NUMBER_BITS ? 0 : (uint64_t)queue << NUMBER_BITS | number;
}

static uint64_t name_of(cl_event event) {
    const struct entry *set = table[handle_hash(event, SET_BITS)];
    for (const struct entry *entry = set; entry < set + WAYS; entry++) {
        uint64_t name = RELAXED_LOAD(entry->name);
        if ((RELAXED_LOAD(entry->check) ^ name) == (uintptr_t)event) return name;
    }
    return 0;
}

/* The set is in order of age. A driver reuses handles, so this one may be in it already. */
void events_name(cl_event event, uint32_t queue, uint64_t number) {
    uint64_t name = name_for(queue, number);
    uint64_t check = name ^ (uintptr_t)event;
    struct entry *set = table[handle_hash(event, SET_BITS)];
    for (struct entry *entry = set; entry < set + WAYS; entry++) {
        uint64_t old_check = RELAXED_LOAD(entry->check), old_name = RELAXED_LOAD(entry->name);
        RELAXED_STORE(entry->check, check);
        RELAXED_STORE(entry->name, name);
        if (!old_check || (old_check ^ old_name) == (uintptr_t)event) return;
        check = old_check;
        name = old_name;
    }
}

void events_name_user_event(cl_event event) {
    events_name(event, 0, ++user_events);
}

static void record(const struct call *call, enum dependency_kind kind, uint64_t ticks,
                   uint64_t name) {
    if (!call->recorded || !RELAXED_LOAD(tracer.started)) return;
    uint32_t thread = thread_id(call->thread);
    struct ring_slot *slot = thread_reserve(call->thread);
    slot->kind = RECORD_DEPENDENCY;
    slot->dependency =
        (struct dependency_record){kind, thread, ticks, (uint32_t)(name >> NUMBER_BITS),
                                   name & ((UINT64_C(1) << NUMBER_BITS) - 1)};
    thread_commit(call->thread);
}

/* A callback that only frees something orders nothing, and leaves no record. */
static void record_callback(const struct call *call) {
    if (callback_note.enter_ticks)
        record(call, DEPENDENCY_CALLBACK, callback_note.enter_ticks, callback_note.event);
    callback_note.enter_ticks = 0;
}

void events_record_list(const struct call *call, cl_uint count, const cl_event *events) {
    for (cl_uint i = 0; events && i < count; i++)
        record(call, DEPENDENCY_LISTED, call->enter_ticks, name_of(events[i]));
}

/* An in-order queue's own commands go without saying. */
void events_record_wait_list(const struct opencl_call *c, cl_uint count, const cl_event *events) {
    record_callback(&c->call);
    CAPTURE(events_listed, c, count, events);
    uint64_t implied =
        c->queue && !RELAXED_LOAD(c->queue->out_of_order) ? queue_id(c->queue) : UINT64_MAX;
    for (const cl_event *at = events; at && at < events + count; at++) {
        uint64_t name = name_of(at == c->event ? c->overwritten : *at);
        if (name >> NUMBER_BITS != implied)
            record(&c->call, DEPENDENCY_LISTED, c->call.enter_ticks, name);
    }
}

void events_record_set(const struct call *call, cl_event event) {
    user_events_set++;
    record_callback(call);
    record(call, DEPENDENCY_SET, clock_ticks(), name_of(event));
}

bool events_any_gate_is_shut(void) {
    return user_events > user_events_set;
}

/* To a reader, that is what the start of a callback says too. */
void events_record_own_wait(const struct call *call, uint32_t queue, uint64_t number) {
    if (number) record(call, DEPENDENCY_CALLBACK, clock_ticks(), name_for(queue, number));
}

struct relay {
    event_callback *callback;
    void *data;
    uint64_t event;
};

static void relay_callback(cl_event event, cl_int status, void *data) {
    struct relay relay = *(struct relay *)data;
    free(data);
    struct callback_note outer = callback_note;
    callback_note = (struct callback_note){clock_ticks(), relay.event};
    relay.callback(event, status, relay.data);
    callback_note = outer;
}

/* A callback is called exactly once (OpenCL API 5.11). */
cl_int events_set_callback(const struct opencl_call *c, bool traced, cl_event event, cl_int status,
                           event_callback *callback, void *data) {
    struct relay *relay = NULL;
    if (traced && callback && status == CL_COMPLETE) {
        PRESERVE_ERRNO;
        relay = malloc(sizeof *relay);
    }
    if (relay) *relay = (struct relay){callback, data, name_of(event)};
    cl_int error = ((cl_int(*)(cl_event, cl_int, event_callback *, void *))real_function(c))(
        event, status, relay ? relay_callback : callback, relay ?: data);
    if (error) free(relay);
    return error; /* NOLINT(clang-analyzer-unix.Malloc): the callback frees it */
}
