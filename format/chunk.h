/* The framing of a trace: a file header, then chunks that each can be checked and decoded alone. */
#pragma once

#include "format/codec.h"

enum {
    TRACE_HEADER_SIZE = 16,
    CHUNK_HEADER_SIZE = 20,
    CHUNK_MAX_SIZE = 65536, /* with its header */
    CHUNK_SYNC_SIZE = 4,
};

/* Starts every chunk; after damage a reader searches for it. */
#define CHUNK_SYNC "\xc1\x9f\x0f\xf5"

enum chunk_kind { CHUNK_DEFINITIONS = 1, CHUNK_EVENTS = 2 };

void trace_header_write(uint8_t out[TRACE_HEADER_SIZE]);

/* Returns the format's version, -ENODATA when the bytes are only the start of a header, -EBADMSG
 * when the version is damaged, or -EINVAL when they are no trace. */
int trace_header_read(const uint8_t *data, size_t size);

/* A chunk being filled. */
struct chunk {
    size_t size;
    struct codec_state state;
    uint8_t bytes[CHUNK_MAX_SIZE];
};

void chunk_reset(struct chunk *chunk);

/* False, with nothing added, when the chunk is full. Any record fits an empty chunk. */
bool chunk_add(struct chunk *chunk, const struct record *record);

/* Fills in the header, after which `bytes` and `size` can be written. A file's chunks are numbered
 * from 0, so that a reader can count the missing ones. */
void chunk_seal(struct chunk *chunk, enum chunk_kind kind, uint32_t sequence);

struct chunk_view {
    unsigned kind;
    uint32_t sequence;
    size_t size; /* with its header */
    struct cursor records;
};

/* Checks the chunk at the start of `data`. Returns 0, -ENODATA when the bytes end inside it, or
 * -EBADMSG when there is no intact chunk here. */
int chunk_open(const uint8_t *data, size_t size, struct chunk_view *view);

/* The same without the checksum, for bytes that have passed it before. */
int chunk_reopen(const uint8_t *data, size_t size, struct chunk_view *view);
