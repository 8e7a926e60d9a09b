#include "format/chunk.h"

#include "format/hash.h"

#include <errno.h>

static const uint8_t magic[8] = {0x89, 'C', 'L', 'P', 'R', 'O', 'F', '\n'};

/* Offsets in a chunk's header. The checksum covers all that follows it. */
enum { AT_CHECKSUM = 4, AT_LENGTH = 12, AT_KIND = 14, AT_SEQUENCE = 16 };

static void put_le(uint8_t *out, uint64_t value, size_t size) {
    value = htole64(value);
    memcpy(out, &value, size);
}

static uint64_t get_le(const uint8_t *in, size_t size) {
    uint64_t value = 0;
    memcpy(&value, in, size);
    return le64toh(value);
}

void trace_header_write(uint8_t out[TRACE_HEADER_SIZE]) {
    memcpy(out, magic, sizeof magic);
    put_le(out + 8, TRACE_VERSION, 4);
    put_le(out + 12, ~(uint32_t)TRACE_VERSION, 4);
}

int trace_header_read(const uint8_t *data, size_t size) {
    if (size && memcmp(data, magic, size < sizeof magic ? size : sizeof magic) != 0) return -EINVAL;
    if (size < TRACE_HEADER_SIZE) return -ENODATA;
    uint64_t version = get_le(data + 8, 4);
    bool intact = (version ^ get_le(data + 12, 4)) == UINT32_MAX;
    return intact && version >= 1 && version <= INT32_MAX ? (int)version : -EBADMSG;
}

void chunk_reset(struct chunk *chunk) {
    chunk->size = CHUNK_HEADER_SIZE;
    chunk->state = (struct codec_state){0};
}

bool chunk_add(struct chunk *chunk, const struct record *record) {
    if (record_max_size(record) > CHUNK_MAX_SIZE - chunk->size) return false;
    chunk->size = record_encode(chunk->bytes + chunk->size, &chunk->state, record) - chunk->bytes;
    return true;
}

static uint64_t checksum(const uint8_t *chunk, size_t size) {
    return hash_bytes(0, chunk + AT_LENGTH, size - AT_LENGTH);
}

void chunk_seal(struct chunk *chunk, enum chunk_kind kind, uint32_t sequence) {
    memcpy(chunk->bytes, CHUNK_SYNC, CHUNK_SYNC_SIZE);
    put_le(chunk->bytes + AT_LENGTH, chunk->size - CHUNK_HEADER_SIZE, 2);
    put_le(chunk->bytes + AT_KIND, kind, 2);
    put_le(chunk->bytes + AT_SEQUENCE, sequence, 4);
    put_le(chunk->bytes + AT_CHECKSUM, checksum(chunk->bytes, chunk->size), 8);
}

int chunk_reopen(const uint8_t *data, size_t size, struct chunk_view *view) {
    if (size && memcmp(data, CHUNK_SYNC, size < CHUNK_SYNC_SIZE ? size : CHUNK_SYNC_SIZE) != 0)
        return -EBADMSG;
    if (size < CHUNK_HEADER_SIZE) return -ENODATA;
    size_t length = get_le(data + AT_LENGTH, 2), whole = CHUNK_HEADER_SIZE + length;
    if (whole > CHUNK_MAX_SIZE) return -EBADMSG;
    if (whole > size) return -ENODATA;
    *view = (struct chunk_view){.kind = (unsigned)get_le(data + AT_KIND, 2),
                                .sequence = (uint32_t)get_le(data + AT_SEQUENCE, 4),
                                .size = whole,
                                .records = cursor_over(data + CHUNK_HEADER_SIZE, length)};
    return 0;
}

int chunk_open(const uint8_t *data, size_t size, struct chunk_view *view) {
    int status = chunk_reopen(data, size, view);
    if (status < 0) return status;
    return get_le(data + AT_CHECKSUM, 8) == checksum(data, view->size) ? 0 : -EBADMSG;
}
