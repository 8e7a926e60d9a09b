/* Decodes commands and calls, which nearly all records are. It is inline so that a reader's loop
 * can keep the codec's state in registers; record_decode() gives the same results. */
#ifndef CLPROF_FORMAT_FREQUENT_H
#define CLPROF_FORMAT_FREQUENT_H

#include "format/codec.h"
#include "format/inline.h"

/* The low bits of a command's first byte. */
enum { TAG_STATE = 0x07, TAG_BYTES = 0x08, TAG_CONTEXT = 0x10, TAG_RESERVED = 0x60 };

/* A varint with no test for the end of the input. It reads at most VARINT_MAX_SIZE bytes, and is
 * false when they are not enough. */
ALWAYS_INLINE bool varint_take(const uint8_t **at, uint64_t *value) {
    uint64_t sum = 0, marks = 0; /* the bytes' high bits are taken out at once, as a constant */
#pragma GCC unroll 10
    for (unsigned i = 0; i < VARINT_MAX_SIZE; i++) {
        /* NOLINTNEXTLINE(bugprone-signed-char-misuse): the sign is the mark */
        int64_t byte = (int8_t) * (*at)++;
        sum += (uint64_t)byte << 7 * i;
        if (__builtin_expect(byte >= 0, 1)) {
            *value = sum + marks;
            return true;
        }
        marks += UINT64_C(0x80) << 7 * i;
    }
    return false;
}

ALWAYS_INLINE bool id_take(const uint8_t **at, uint32_t *id) {
    uint64_t value;
    if (!varint_take(at, &value) || value > UINT32_MAX) return false;
    *id = (uint32_t)value;
    return true;
}

/* These two read a difference, plain or in its zigzag form, and add it to `base`. */
ALWAYS_INLINE bool sum_take(const uint8_t **at, uint64_t base, uint64_t *sum) {
    uint64_t difference;
    if (!varint_take(at, &difference)) return false;
    *sum = base + difference;
    return true;
}

ALWAYS_INLINE bool signed_take(const uint8_t **at, uint64_t base, uint64_t *sum) {
    uint64_t difference;
    if (!varint_take(at, &difference)) return false;
    *sum = base + unzigzag(difference);
    return true;
}

ALWAYS_INLINE bool error_take(const uint8_t **at, int32_t *error) {
    uint64_t value;
    if (!signed_take(at, 0, &value)) return false;
    *error = (int32_t)value;
    return true;
}

/* Both need COMMAND_MAX_SIZE bytes at `at`, the tag first, and return the record's end. */

/* NULL for bad bytes. */
ALWAYS_INLINE const uint8_t *command_decode(const uint8_t *at, struct codec_state *state,
                                            struct command_record *command) {
    uint8_t tag = *at++;
    if (tag & TAG_CONTEXT && !(id_take(&at, &state->thread) && id_take(&at, &state->queue)))
        return NULL;
    command->thread = state->thread;
    command->queue = state->queue;
    command->state = tag & (TAG_RESERVED | TAG_STATE);
    command->error = 0;
    command->bytes = 0;
    if (!id_take(&at, &command->site) || !signed_take(&at, state->host_ns, &state->host_ns) ||
        !sum_take(&at, state->host_ns, &command->return_ns) ||
        (tag & TAG_BYTES && !varint_take(&at, &command->bytes)))
        return NULL;
    command->enter_ns = state->host_ns;

    struct stamps *stamps = &command->stamps;
    if (command->state > COMMAND_SAMPLED) {
        *stamps = (struct stamps){0};
        if (command->state == COMMAND_UNTIMED) return at;
        return command->state <= COMMAND_REFUSED && error_take(&at, &command->error) ? at : NULL;
    }
    if (!signed_take(&at, state->offset_ns, &state->offset_ns)) return NULL;
    stamps->queued_ns = state->host_ns + state->offset_ns;
    return sum_take(&at, stamps->queued_ns, &stamps->submit_ns) &&
                   sum_take(&at, stamps->submit_ns, &stamps->start_ns) &&
                   sum_take(&at, stamps->start_ns, &stamps->end_ns)
               ? at
               : NULL;
}

/* NULL, with the state as it was, unless the call has just these fields and nothing is wrong. */
ALWAYS_INLINE const uint8_t *call_decode(const uint8_t *at, struct codec_state *state,
                                         struct call_record *call) {
    const uint8_t *end = at + 2 + at[1];
    at += 2;
    if (!id_take(&at, &call->site) || !id_take(&at, &call->thread) || !id_take(&at, &call->queue) ||
        !error_take(&at, &call->error) || !signed_take(&at, state->host_ns, &call->enter_ns) ||
        !varint_take(&at, &call->duration_ns) || !varint_take(&at, &call->value) || at != end)
        return NULL;
    state->host_ns = call->enter_ns;
    return at;
}

#endif
