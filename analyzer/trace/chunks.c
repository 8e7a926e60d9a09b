#include "analyzer/trace/chunks.h"

#include <errno.h>
#include <glib.h>
#include <unistd.h>

/* A sync mark with no chunk behind it can cost a checksum of 64 KB. Allowing one for each 4 KB of
 * the file, and a few more, keeps the time linear whatever the bytes are. */
enum { BYTES_PER_FALSE_MARK = 4096, FREE_FALSE_MARKS = 1024 };

void chunks_start(struct chunks *chunks, int fd, uint64_t size) {
    memset(chunks, 0, offsetof(struct chunks, buffer));
    chunks->fd = fd;
    chunks->size = size;
    chunks->offset = MIN(size, TRACE_HEADER_SIZE);
    chunks->cut = size < TRACE_HEADER_SIZE;
    chunks->false_marks_left = FREE_FALSE_MARKS + size / BYTES_PER_FALSE_MARK;
}

/* Buffers a whole chunk, or the rest of the file. Returns how many bytes are there. */
static size_t refill(struct chunks *chunks) {
    while (chunks->end - chunks->at < CHUNK_MAX_SIZE && chunks->offset < chunks->size) {
        chunks->end -= chunks->at;
        memmove(chunks->buffer, chunks->buffer + chunks->at, chunks->end);
        chunks->at = 0;
        size_t room = MIN(sizeof chunks->buffer - chunks->end, chunks->size - chunks->offset);
        ssize_t got = pread(chunks->fd, chunks->buffer + chunks->end, room, (off_t)chunks->offset);
        if (got <= 0) {
            chunks->size = chunks->offset;
            chunks->cut = true;
            break;
        }
        chunks->end += got;
        chunks->offset += got;
    }
    return chunks->end - chunks->at;
}

static void skip_to_mark(struct chunks *chunks) {
    const uint8_t *from = chunks->buffer + chunks->at + 1;
    size_t size = chunks->end - chunks->at - 1;
    const uint8_t *mark = memmem(from, size, CHUNK_SYNC, CHUNK_SYNC_SIZE);
    /* The last few bytes may be the start of a mark. */
    chunks->at += 1 + (mark ? (size_t)(mark - from) : size - MIN(size, CHUNK_SYNC_SIZE - 1));
}

static void give_up(struct chunks *chunks) {
    chunks->at = chunks->end;
    chunks->offset = chunks->size;
}

bool chunks_next(struct chunks *chunks, struct chunk_view *view) {
    int fault = 0;
    for (size_t size; (size = refill(chunks)) > 0;) {
        int status =
            (chunks->checked ? chunk_reopen : chunk_open)(chunks->buffer + chunks->at, size, view);
        if (status == 0 && view->sequence >= chunks->next_sequence) {
            chunks->damaged += MAX(view->sequence - chunks->next_sequence, (uint64_t)(fault != 0));
            chunks->next_sequence = (uint64_t)view->sequence + 1;
            chunks->at += view->size;
            return true;
        }
        if (!fault) fault = status ? status : -EBADMSG;
        bool marked = size >= CHUNK_SYNC_SIZE &&
                      memcmp(chunks->buffer + chunks->at, CHUNK_SYNC, CHUNK_SYNC_SIZE) == 0;
        /* A second chunk 0 starts another trace, whose ids mean other things. */
        chunks->followed = status == 0 && view->sequence == 0;
        if (chunks->followed || (status && marked && !chunks->false_marks_left--))
            give_up(chunks);
        else if (status == 0)
            chunks->at += view->size;
        else
            skip_to_mark(chunks);
    }
    chunks->cut |= fault == -ENODATA;
    chunks->damaged += fault == -EBADMSG;
    return false;
}
