/* Blocks of bytes in a temporary file, so that memory does not grow with the length of a run. All
 * spools share one file, and any thread may use its own. */
#pragma once

#include "format/varint.h"

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum { SPOOL_BLOCK_BYTES = 8192, SPOOL_ITEM_BYTES = 12 * VARINT_MAX_SIZE };

struct spool *spool_new(void);
void spool_free(struct spool *spool);

guint spool_block_count(const struct spool *spool);

/* Writes or reads items of up to SPOOL_ITEM_BYTES in turn. It starts as all zeros, except for the
 * spool. */
struct spool_cursor {
    struct spool *spool;
    guint next_block; /* to read */
    size_t at, size;
    uint8_t block[SPOOL_BLOCK_BYTES];
};

/* Ends the block, as it must after the last item. */
void spool_flush(struct spool_cursor *cursor);

static inline uint8_t *spool_write_begin(struct spool_cursor *cursor) {
    if (cursor->at > SPOOL_BLOCK_BYTES - SPOOL_ITEM_BYTES) spool_flush(cursor);
    return cursor->block + cursor->at;
}

static inline void spool_write_end(struct spool_cursor *cursor, const uint8_t *end) {
    cursor->at = (size_t)(end - cursor->block);
}

void spool_read_block(struct spool_cursor *cursor);

/* The rest of the block, which is empty after the last item. */
static inline struct cursor spool_read_begin(struct spool_cursor *cursor) {
    if (cursor->at == cursor->size) spool_read_block(cursor);
    return cursor_over(cursor->block + cursor->at, cursor->size - cursor->at);
}

static inline void spool_read_end(struct spool_cursor *cursor, struct cursor rest) {
    cursor->at = (size_t)(rest.at - cursor->block);
}

/* Why some block was not stored, interned; or NULL. */
const char *spool_failure(void);

/* For another process of the same program. The whole file travels first, in pieces that `move`
 * sends or receives, and then each spool's place in it. */
void spool_move_file(bool sending, void (*move)(void *bytes, size_t size, int peer, bool sending),
                     int peer);
json_t *spool_save(const struct spool *spool);
struct spool *spool_load(const json_t *saved);
