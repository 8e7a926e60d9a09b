/* Blocks of bytes in a temporary file, so that memory does not grow with the length of a run. All
 * spools share one file, and any thread may use its own. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum { SPOOL_BLOCK_BYTES = 16384 };

struct spool *spool_new(void);
void spool_free(struct spool *spool);

void spool_append(struct spool *spool, const uint8_t *block, size_t size);

/* Returns the block's size, which is 0 past the last one. */
size_t spool_read(const struct spool *spool, guint index, uint8_t block[SPOOL_BLOCK_BYTES]);

/* Why some block was not stored, interned; or NULL. */
const char *spool_failure(void);

/* For another process of the same program. The whole file travels first, in pieces that `move`
 * sends or receives, and then each spool's place in it. */
void spool_move_file(bool sending, void (*move)(void *bytes, size_t size, int peer, bool sending),
                     int peer);
json_t *spool_save(const struct spool *spool);
struct spool *spool_load(const json_t *saved);
