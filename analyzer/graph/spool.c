#include "analyzer/graph/spool.h"

#include "analyzer/base/each.h"
#include "analyzer/json/values.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct block {
    uint64_t offset, size;
};

struct spool {
    GArray *blocks;
};

static struct {
    GMutex lock;
    int fd;
    unsigned spools; /* the file goes with the last of them */
    uint64_t size;
    uint64_t received_offset; /* of the latest file from another process */
    int error;
} file = {.fd = -1};

/* The start of the file stays here, so that a short run needs none. */
static uint8_t first_bytes[4 << 20];

static size_t bytes_in_memory(struct block block) {
    return MIN(block.size, sizeof first_bytes - MIN(block.offset, sizeof first_bytes));
}

/* Returns where the bytes are. */
static uint64_t store(const uint8_t *bytes, size_t size) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file.lock);
    uint64_t offset = file.size;
    size_t kept = bytes_in_memory((struct block){offset, size});
    file.size += size;
    if (kept) memcpy(first_bytes + offset, bytes, kept);
    if (kept == size) return offset;
    if (file.fd < 0) {
        g_autofree char *path = g_build_filename(g_get_tmp_dir(), "clprof-XXXXXX", NULL);
        if ((file.fd = mkostemp(path, O_CLOEXEC)) >= 0) unlink(path);
    }
    ssize_t written = file.fd < 0 ? -1 : pwrite(file.fd, bytes, size, (off_t)offset);
    if (written != (ssize_t)size) file.error = written < 0 ? errno : ENOSPC;
    return offset;
}

static size_t fetch(struct block block, uint8_t *bytes) {
    size_t kept = bytes_in_memory(block), rest = block.size - kept;
    if (kept) memcpy(bytes, first_bytes + block.offset, kept);
    bool is_whole =
        !rest || pread(file.fd, bytes + kept, rest, (off_t)(block.offset + kept)) == (ssize_t)rest;
    return is_whole ? block.size : 0;
}

struct spool *spool_new(void) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file.lock);
    file.spools++;
    return g_memdup2(&(struct spool){g_array_new(false, false, sizeof(struct block))},
                     sizeof(struct spool));
}

void spool_free(struct spool *spool) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file.lock);
    g_array_unref(spool->blocks);
    g_free(spool);
    if (--file.spools) return;
    if (file.fd >= 0) close(file.fd);
    file.fd = -1;
    file.size = file.error = 0;
}

guint spool_block_count(const struct spool *spool) {
    return spool->blocks->len;
}

void spool_flush(struct spool_cursor *cursor) {
    if (cursor->at)
        g_array_append_vals(cursor->spool->blocks,
                            &(struct block){store(cursor->block, cursor->at), cursor->at}, 1);
    cursor->at = 0;
}

void spool_read_block(struct spool_cursor *cursor) {
    const GArray *blocks = cursor->spool->blocks;
    cursor->at = cursor->size = 0;
    if (cursor->next_block < blocks->len && !file.error)
        cursor->size =
            fetch(g_array_index(blocks, struct block, cursor->next_block++), cursor->block);
}

const char *spool_failure(void) {
    return file.error ? intern_printf("%s: %s", g_get_tmp_dir(), g_strerror(file.error)) : NULL;
}

void spool_move_file(bool sending, void (*move)(void *bytes, size_t size, int peer, bool sending),
                     int peer) {
    enum { PIECE_BYTES = 1 << 20 };
    g_autofree uint8_t *bytes = g_malloc0(PIECE_BYTES);
    uint64_t head[] = {file.size, (uint64_t)file.error};
    move(head, sizeof head, peer, sending);
    file.received_offset = file.size;
    file.error = file.error ?: (int)head[1];
    for (uint64_t offset = 0; offset < head[0]; offset += PIECE_BYTES) {
        struct block piece = {offset, MIN(head[0] - offset, PIECE_BYTES)};
        if (sending) fetch(piece, bytes);
        move(bytes, piece.size, peer, sending);
        if (!sending) store(bytes, piece.size);
    }
} /* NOLINT(clang-analyzer-unix.Malloc): it does not know g_autofree */

json_t *spool_save(const struct spool *spool) {
    json_t *saved = json_array();
    FOR_EACH_IN (const struct block, block, spool->blocks)
        json_array_append_new(saved, json_integer((json_int_t)(block->offset << 16 | block->size)));
    return saved;
}

struct spool *spool_load(const json_t *saved) {
    struct spool *spool = spool_new();
    FOR_EACH_JSON (value, saved) {
        struct block block = {file.received_offset + (number_of(value) >> 16),
                              number_of(value) & UINT16_MAX};
        g_array_append_val(spool->blocks, block);
    }
    return spool;
}
