#include "preload/output/skipped.h"

#include "format/hash.h"

#include <sys/param.h>

enum { MAX_ROWS = 16384, BUCKETS = 4096 };

static struct row {
    struct key {
        uint32_t kind, communicator, peer, tag, gap;
    } key;
    uint32_t thread;
    uint64_t count, posted_ns; /* of the first */
    uint16_t next, bucket;
} rows[MAX_ROWS + 1]; /* from 1 */

static uint16_t buckets[BUCKETS], row_count;

bool skipped_add(const struct message_record *message, uint32_t gap) {
    struct key key = {message->kind, message->communicator, message->peer,
                      (uint32_t)message->number, gap};
    uint16_t bucket = hash_bytes(0, &key, sizeof key) % BUCKETS, at = buckets[bucket];
    while (at && memcmp(&rows[at].key, &key, sizeof key) != 0) at = rows[at].next;
    if (!at) {
        if (row_count == MAX_ROWS) return false;
        at = ++row_count;
        rows[at] = (struct row){key, message->thread, 0, UINT64_MAX, buckets[bucket], bucket};
        buckets[bucket] = at;
    }
    rows[at].count++;
    rows[at].posted_ns = MIN(rows[at].posted_ns, message->posted_ns);
    return true;
}

void skipped_take(void (*emit)(const struct record *record)) {
    for (const struct row *row = rows + 1; row <= rows + row_count; row++)
        emit(&(struct record){RECORD_MESSAGE, .message = {.kind = row->key.kind,
                                                          .communicator = row->key.communicator,
                                                          .peer = row->key.peer,
                                                          .number = row->key.tag,
                                                          .thread = row->thread,
                                                          .posted_ns = row->posted_ns,
                                                          .skipped = row->count}});
    skipped_clear();
}

void skipped_clear(void) {
    for (; row_count; row_count--) buckets[rows[row_count].bucket] = 0;
}
