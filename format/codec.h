/* Turns records into bytes and back. Keeps no state of its own, and allocates nothing. */
#pragma once

#include "format/records.h"
#include "format/varint.h"

#include <string.h>

/* What the next record's differences count from. All zero at the start of a chunk. */
struct codec_state {
    uint64_t host_ns;   /* entry of the last command or call */
    uint64_t offset_ns; /* QUEUED less entry, of the last timed command */
    uint64_t number;    /* of the last command */
    uint32_t thread, queue;
    struct {
        uint32_t site, thread;
        uint64_t value; /* the last that was not 0 */
    } call;
    struct {
        uint32_t communicator, peer;
        uint64_t number, bytes, posted_ns; /* the last bytes that were not 0 */
    } message;                             /* in the short form */
};

static inline struct string string_of(const char *text) {
    return (struct string){text, text ? strlen(text) : 0};
}

/* No encoding of the record is longer than this, and this fits an empty chunk. */
size_t record_max_size(const struct record *record);

/* Returns the end of what it wrote. A list must not exceed TRACE_MAX_LIST. */
uint8_t *record_encode(uint8_t *out, struct codec_state *state, const struct record *record);

/* Reads the next record, skipping unknown kinds. Returns 1, 0 at the end, or -EBADMSG. Strings and
 * lists point into the input. Lengths are checked; ids and enums are the caller's to check. */
int record_decode(struct cursor *in, struct codec_state *state, struct record *record);
