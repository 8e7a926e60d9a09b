#include "format/codec.h"

#include "format/hash.h"
#include "format/schema.h"

#include <errno.h>

/* The low bits of a command's first byte. */
enum {
    TAG_STATE = 0x07,
    TAG_BYTES = 0x08,
    TAG_CONTEXT = 0x10,
    TAG_NUMBER = 0x20,
};

/* The short forms of calls and messages take the states that commands do not have. */
enum {
    SHORT_CALL = RECORD_COMMAND | 5,
    CALL_THREAD = 0x08,
    CALL_NEXT_SITE = 0x10,
    CALL_VALUE = 0x20,
    CALL_SAME_VALUE = 0x40,

    SHORT_MESSAGE = RECORD_COMMAND | 6,
    MESSAGE_IS_RECEIVE = 0x01,
    MESSAGE_CONTEXT = 0x08,
    MESSAGE_ENVELOPE = 0x10,
    MESSAGE_POSTED = 0x20,
    MESSAGE_BYTES = 0x40,
};

/* Of a command, and of a call or message in either form. */
enum { EVENT_MAX_SIZE = 1 + 12 * VARINT_MAX_SIZE };

static size_t at_most(size_t size, size_t limit) {
    return size < limit ? size : limit;
}

static uint8_t *put_bytes(uint8_t *out, struct list bytes) {
    out = varint_put(out, bytes.size);
    return bytes.size ? mempcpy(out, bytes.data, bytes.size) : out;
}

/* The number that a command has unless it says otherwise. None follows none, so the commands of
 * format 1, which never say, have no numbers. */
static uint64_t next_number(const struct codec_state *state) {
    return state->number + (state->number != 0);
}

static uint8_t *command_encode(uint8_t *out, struct codec_state *state,
                               const struct command_record *command) {
    bool moved = command->thread != state->thread || command->queue != state->queue;
    uint64_t skipped = command->number - next_number(state);
    state->number = command->number;
    *out++ = RECORD_COMMAND | command->state | (command->bytes ? TAG_BYTES : 0) |
             (moved ? TAG_CONTEXT : 0) | (skipped ? TAG_NUMBER : 0);
    if (moved) {
        out = varint_put(out, state->thread = command->thread);
        out = varint_put(out, state->queue = command->queue);
    }
    if (skipped) out = varint_put(out, zigzag(skipped));
    out = varint_put(out, command->site);
    out = varint_put(out, zigzag(command->enter_ns - state->host_ns));
    out = varint_put(out, command->return_ns - command->enter_ns);
    state->host_ns = command->enter_ns;
    if (command->bytes) out = varint_put(out, command->bytes);
    if (command->state >= COMMAND_FAILED) return varint_put(out, zigzag((int64_t)command->error));
    if (command->state == COMMAND_UNTIMED) return out;

    const struct stamps *stamps = &command->stamps;
    uint64_t offset_ns = stamps->queued_ns - command->enter_ns;
    out = varint_put(out, zigzag(offset_ns - state->offset_ns));
    state->offset_ns = offset_ns;
    out = varint_put(out, stamps->submit_ns - stamps->queued_ns);
    out = varint_put(out, stamps->start_ns - stamps->submit_ns);
    return varint_put(out, stamps->end_ns - stamps->start_ns);
}

static inline uint32_t narrow(struct cursor *in, uint64_t value) {
    if (value > UINT32_MAX) in->bad = true;
    return (uint32_t)value;
}

static inline struct list take_bytes(struct cursor *in, uint64_t size, size_t limit) {
    if (size > at_most(in->end - in->at, limit)) {
        in->bad = true;
        return (struct list){0};
    }
    in->at += size;
    return (struct list){in->at - size, size};
}

static void command_decode(struct cursor *in, struct codec_state *state,
                           struct command_record *command) {
    uint8_t tag = *in->at++;
    if (tag & TAG_CONTEXT) {
        state->thread = narrow(in, varint_get(in));
        state->queue = narrow(in, varint_get(in));
    }
    command->thread = state->thread;
    command->queue = state->queue;
    command->state = tag & TAG_STATE;
    state->number = next_number(state) + (tag & TAG_NUMBER ? unzigzag(varint_get(in)) : 0);
    command->number = state->number;
    command->site = narrow(in, varint_get(in));
    command->enter_ns = state->host_ns += unzigzag(varint_get(in));
    command->return_ns = command->enter_ns + varint_get(in);
    command->bytes = tag & TAG_BYTES ? varint_get(in) : 0;
    command->error = command->state >= COMMAND_FAILED ? (int32_t)unzigzag(varint_get(in)) : 0;

    struct stamps *stamps = &command->stamps;
    *stamps = (struct stamps){0};
    if (command->state > COMMAND_SAMPLED) return;
    state->offset_ns += unzigzag(varint_get(in));
    stamps->queued_ns = command->enter_ns + state->offset_ns;
    stamps->submit_ns = stamps->queued_ns + varint_get(in);
    stamps->start_ns = stamps->submit_ns + varint_get(in);
    stamps->end_ns = stamps->start_ns + varint_get(in);
}

/* After a call in either form. */
static inline void follow_call(struct codec_state *state, const struct call_record *call) {
    state->host_ns = call->enter_ns;
    state->call.site = call->site;
    state->call.thread = call->thread;
    if (call->value) state->call.value = call->value;
}

static uint8_t *short_call_encode(uint8_t *out, struct codec_state *state,
                                  const struct call_record *call) {
    uint8_t tag = SHORT_CALL | (call->thread != state->call.thread ? CALL_THREAD : 0) |
                  (call->site == state->call.site + 1 ? CALL_NEXT_SITE : 0);
    if (call->value) tag |= call->value == state->call.value ? CALL_SAME_VALUE : CALL_VALUE;
    *out++ = tag;
    if (tag & CALL_THREAD) out = varint_put(out, call->thread);
    if (!(tag & CALL_NEXT_SITE)) out = varint_put(out, call->site);
    out = varint_put(out, zigzag(call->enter_ns - state->host_ns));
    out = varint_put(out, call->duration_ns);
    if (tag & CALL_VALUE) out = varint_put(out, call->value);
    follow_call(state, call);
    return out;
}

static void short_call_decode(struct cursor *in, struct codec_state *state,
                              struct call_record *call) {
    uint8_t tag = *in->at++;
    call->thread = tag & CALL_THREAD ? narrow(in, varint_get(in)) : state->call.thread;
    call->site = tag & CALL_NEXT_SITE ? state->call.site + 1 : narrow(in, varint_get(in));
    call->queue = call->error = 0;
    call->enter_ns = state->host_ns + unzigzag(varint_get(in));
    call->duration_ns = varint_get(in);
    call->value = tag & CALL_VALUE ? varint_get(in) : tag & CALL_SAME_VALUE ? state->call.value : 0;
    follow_call(state, call);
}

/* Whether the last call ended it, on the thread that began it. */
static bool message_is_short(const struct codec_state *state,
                             const struct message_record *message) {
    return !message->skipped && message->done_ns == state->host_ns &&
           message->thread == state->call.thread && message->done_thread == message->thread;
}

/* What a message has unless it says otherwise. */
static uint64_t usual_bytes(const struct codec_state *state, uint8_t tag) {
    if (tag & MESSAGE_IS_RECEIVE) return 0;
    return tag & MESSAGE_POSTED ? state->message.bytes : state->call.value;
}

static void follow_message(struct codec_state *state, const struct message_record *message) {
    state->message.communicator = message->communicator;
    state->message.peer = message->peer;
    state->message.number = message->number;
    state->message.posted_ns = message->posted_ns;
    if (message->bytes) state->message.bytes = message->bytes;
}

static uint8_t *short_message_encode(uint8_t *out, struct codec_state *state,
                                     const struct message_record *message) {
    uint8_t tag = SHORT_MESSAGE | (message->kind == MESSAGE_RECEIVE ? MESSAGE_IS_RECEIVE : 0);
    if (message->kind > MESSAGE_RECEIVE || message->communicator != state->message.communicator)
        tag |= MESSAGE_CONTEXT;
    if (message->peer != state->message.peer || message->number != state->message.number)
        tag |= MESSAGE_ENVELOPE;
    if (message->posted_ns != state->host_ns) tag |= MESSAGE_POSTED;
    if (message->bytes != usual_bytes(state, tag)) tag |= MESSAGE_BYTES;
    *out++ = tag;
    if (tag & MESSAGE_CONTEXT)
        out = varint_put(varint_put(out, message->kind), message->communicator);
    if (tag & MESSAGE_ENVELOPE) {
        out = varint_put(out, zigzag((uint64_t)message->peer - state->message.peer));
        out = varint_put(out, zigzag(message->number - state->message.number));
    }
    if (tag & MESSAGE_POSTED)
        out = varint_put(out, zigzag(message->posted_ns - state->message.posted_ns));
    if (tag & MESSAGE_BYTES) out = varint_put(out, message->bytes);
    follow_message(state, message);
    return out;
}

static void short_message_decode(struct cursor *in, struct codec_state *state,
                                 struct message_record *message) {
    uint8_t tag = *in->at++;
    *message = (struct message_record){.kind = tag & MESSAGE_IS_RECEIVE,
                                       .communicator = state->message.communicator,
                                       .peer = state->message.peer,
                                       .number = state->message.number,
                                       .thread = state->call.thread,
                                       .done_thread = state->call.thread,
                                       .posted_ns = state->host_ns,
                                       .done_ns = state->host_ns};
    if (tag & MESSAGE_CONTEXT) {
        message->kind = narrow(in, varint_get(in));
        message->communicator = narrow(in, varint_get(in));
    }
    if (tag & MESSAGE_ENVELOPE) {
        message->peer = narrow(in, message->peer + unzigzag(varint_get(in)));
        message->number += unzigzag(varint_get(in));
    }
    if (tag & MESSAGE_POSTED)
        message->posted_ns = state->message.posted_ns + unzigzag(varint_get(in));
    message->bytes = tag & MESSAGE_BYTES ? varint_get(in) : usual_bytes(state, tag);
    follow_message(state, message);
}

/* The bytes of a string or list field that go into the trace; none for a number. */
static struct list field_bytes(const struct field *field, const void *value) {
    if (field->type == FIELD_LIST) {
        const struct list *list = value;
        return (struct list){list->data, at_most(list->size, TRACE_MAX_LIST)};
    }
    if (field->type != FIELD_STRING) return (struct list){0};
    const struct string *string = value;
    return (struct list){(const uint8_t *)string->data, at_most(string->size, TRACE_MAX_STRING)};
}

size_t record_max_size(const struct record *record) {
    if (record->kind == RECORD_COMMAND || record->kind == RECORD_CALL ||
        record->kind == RECORD_MESSAGE)
        return EVENT_MAX_SIZE;
    size_t size = 1 + VARINT_MAX_SIZE;
    for (const struct field *field = schema_fields(record->kind); field->type; field++)
        size += VARINT_MAX_SIZE + field_bytes(field, (const char *)record + field->offset).size;
    return size;
}

/* A string that is cut ends in a hash of the whole, so that it stays apart from others. */
static uint8_t *put_string(uint8_t *out, const struct string *string) {
    struct list bytes = {(const uint8_t *)string->data, at_most(string->size, TRACE_MAX_STRING)};
    out = put_bytes(out, bytes);
    if (bytes.size == string->size) return out;
    uint64_t hash = hash_bytes(0, string->data, string->size);
    for (int digit = 1; digit <= 16; digit++, hash >>= 4)
        out[-digit] = "0123456789abcdef"[hash % 16];
    out[-17] = '#';
    return out;
}

static uint8_t *field_encode(uint8_t *out, const struct codec_state *state,
                             const struct field *field, const void *value) {
    switch (field->type) {
    case FIELD_U32: return varint_put(out, *(const uint32_t *)value);
    case FIELD_U64: return varint_put(out, *(const uint64_t *)value);
    case FIELD_I32: return varint_put(out, zigzag((int64_t)(*(const int32_t *)value)));
    case FIELD_I64: return varint_put(out, zigzag(*(const int64_t *)value));
    case FIELD_TIME: return varint_put(out, zigzag(*(const uint64_t *)value - state->host_ns));
    case FIELD_STRING: return put_string(out, value);
    default: return put_bytes(out, field_bytes(field, value));
    }
}

uint8_t *record_encode(uint8_t *out, struct codec_state *state, const struct record *record) {
    if (record->kind == RECORD_COMMAND) return command_encode(out, state, &record->command);
    if (record->kind == RECORD_CALL && !record->call.queue && !record->call.error)
        return short_call_encode(out, state, &record->call);
    if (record->kind == RECORD_MESSAGE && message_is_short(state, &record->message))
        return short_message_encode(out, state, &record->message);
    *out++ = (uint8_t)record->kind;
    /* Most bodies need one byte for their length; longer ones are moved to make room. */
    uint8_t *body = out + 1, *end = body;
    for (const struct field *field = schema_fields(record->kind); field->type; field++)
        end = field_encode(end, state, field, (const char *)record + field->offset);
    if (record->kind == RECORD_CALL) follow_call(state, &record->call);

    uint8_t length[VARINT_MAX_SIZE];
    size_t size = end - body, length_size = varint_put(length, size) - length;
    if (length_size > 1) memmove(out + length_size, body, size);
    memcpy(out, length, length_size);
    return out + length_size + size;
}

/* A field past the end of its record is 0. */
static inline void field_decode(struct cursor *in, const struct codec_state *state,
                                const struct field *field, void *value) {
    bool present = in->at < in->end;
    uint64_t number = present ? varint_get(in) : 0;
    switch (field->type) {
    case FIELD_U32: *(uint32_t *)value = narrow(in, number); break;
    case FIELD_U64: *(uint64_t *)value = number; break;
    case FIELD_I32: *(int32_t *)value = (int32_t)unzigzag(number); break;
    case FIELD_I64: *(int64_t *)value = (int64_t)unzigzag(number); break;
    case FIELD_TIME: *(uint64_t *)value = present ? state->host_ns + unzigzag(number) : 0; break;
    case FIELD_LIST: *(struct list *)value = take_bytes(in, number, TRACE_MAX_LIST); break;
    default: {
        struct list bytes = take_bytes(in, number, TRACE_MAX_STRING);
        *(struct string *)value = (struct string){(const char *)bytes.data, bytes.size};
    }
    }
}

/* Returns 1, 0 for a kind that is not known, or -EBADMSG. */
static int fields_decode(struct cursor *in, struct codec_state *state, struct record *record) {
    uint8_t tag = *in->at++;
    struct list bytes = take_bytes(in, varint_get(in), SIZE_MAX);
    if (in->bad) return -EBADMSG;
    const struct field *field = schema_fields(tag);
    if (!field) return 0;

    record->kind = tag;
    struct cursor body = cursor_over(bytes.data, bytes.size);
    for (; field->type; field++) field_decode(&body, state, field, (char *)record + field->offset);
    if (tag == RECORD_CALL) follow_call(state, &record->call);
    return body.bad ? -EBADMSG : 1;
}

int record_decode(struct cursor *in, struct codec_state *state, struct record *record) {
    struct cursor rest = *in; /* a copy, which the compiler can keep in registers */
    int status = 0;
    while (!status && rest.at < rest.end) {
        uint8_t form = *rest.at & (RECORD_COMMAND | TAG_STATE);
        if (form < RECORD_COMMAND) {
            status = fields_decode(&rest, state, record);
            continue;
        }
        if (form < SHORT_CALL) {
            record->kind = RECORD_COMMAND;
            command_decode(&rest, state, &record->command);
        } else if (form == SHORT_CALL) {
            record->kind = RECORD_CALL;
            short_call_decode(&rest, state, &record->call);
        } else {
            record->kind = RECORD_MESSAGE;
            short_message_decode(&rest, state, &record->message);
        }
        status = rest.bad ? -EBADMSG : 1;
    }
    *in = rest;
    return status;
}
