/* Decodes commands and calls, which nearly all records are. It is inline so that a reader's loop
 * can keep the codec's state in registers; record_decode() gives the same results. */
#ifndef CLPROF_FORMAT_FREQUENT_H
#define CLPROF_FORMAT_FREQUENT_H

#include "format/codec.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* The low bits of a command's first byte. */
enum { TAG_STATE = 0x07, TAG_BYTES = 0x08, TAG_CONTEXT = 0x10, TAG_RESERVED = 0x60 };

/* A varint with no test for the end of the input. It reads at most VARINT_MAX_SIZE bytes. */
ALWAYS_INLINE uint64_t varint_take(struct cursor *in) {
    const uint8_t *at = in->at;
    uint64_t sum = 0, marks = 0; /* the bytes' high bits are taken out at once, as a constant */
#pragma GCC unroll 10
    for (unsigned i = 0; i < VARINT_MAX_SIZE; i++) {
        /* NOLINTNEXTLINE(bugprone-signed-char-misuse): the sign is the mark */
        int64_t byte = (int8_t)at[i];
        sum += (uint64_t)byte << 7 * i;
        if (byte >= 0) {
            in->at = at + i + 1;
            return sum + marks;
        }
        marks += UINT64_C(0x80) << 7 * i;
    }
    in->bad = true;
    return 0;
}

/* Both need COMMAND_MAX_SIZE bytes at `at`, the tag first, and return the record's end. */

/* NULL for bad bytes. */
ALWAYS_INLINE const uint8_t *command_decode(const uint8_t *at, struct codec_state *state,
                                            struct command_record *command) {
    uint8_t tag = *at;
    struct cursor in = {.at = at + 1};
    if ((tag & (TAG_RESERVED | TAG_STATE)) > COMMAND_REFUSED) return NULL;
    if (tag & TAG_CONTEXT) {
        uint64_t thread = varint_take(&in), queue = varint_take(&in);
        if ((thread | queue) > UINT32_MAX) return NULL;
        state->thread = thread;
        state->queue = queue;
    }
    command->thread = state->thread;
    command->queue = state->queue;
    command->state = tag & TAG_STATE;
    command->error = 0;
    uint64_t site = varint_take(&in);
    if (site > UINT32_MAX) return NULL;
    command->site = site;
    uint64_t enter_ns = command->enter_ns = state->host_ns += unzigzag(varint_take(&in));
    command->return_ns = enter_ns + varint_take(&in);
    command->bytes = tag & TAG_BYTES ? varint_take(&in) : 0;
    if ((tag & TAG_STATE) <= COMMAND_SAMPLED) {
        uint64_t stamp_ns = enter_ns + (state->offset_ns += unzigzag(varint_take(&in)));
        command->stamps.queued_ns = stamp_ns;
        command->stamps.submit_ns = stamp_ns += varint_take(&in);
        command->stamps.start_ns = stamp_ns += varint_take(&in);
        command->stamps.end_ns = stamp_ns + varint_take(&in);
    } else {
        command->stamps = (struct stamps){0};
        if ((tag & TAG_STATE) != COMMAND_UNTIMED)
            command->error = (int32_t)unzigzag(varint_take(&in));
    }
    return in.bad ? NULL : in.at;
}

/* NULL, with the state as it was, unless the call has just these fields and nothing is wrong. */
ALWAYS_INLINE const uint8_t *call_decode(const uint8_t *at, struct codec_state *state,
                                         struct call_record *call) {
    struct cursor in = {.at = at + 2};
    uint64_t site = varint_take(&in), thread = varint_take(&in), queue = varint_take(&in);
    if ((site | thread | queue) > UINT32_MAX) return NULL;
    call->site = site;
    call->thread = thread;
    call->queue = queue;
    call->error = (int32_t)unzigzag(varint_take(&in));
    call->enter_ns = state->host_ns + unzigzag(varint_take(&in));
    call->duration_ns = varint_take(&in);
    call->value = varint_take(&in);
    if (in.bad || in.at != at + 2 + at[1]) return NULL;
    state->host_ns = call->enter_ns;
    return in.at;
}

#endif
