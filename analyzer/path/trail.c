#include "analyzer/path/trail.h"

#include "analyzer/base/heap.h"

enum {
    LEAST_SEGMENT_BYTES = 5,
    MAX_LATE_SEGMENTS =
        16, /* after a wait's return: more are no error of the fit, but a simulator's clock */
};

/* A segment's first byte. */
enum { KIND = 3, MOVED = 4, DETAILED = 8, WAITS = 16 };

struct trail {
    uint64_t count, last;
    int64_t end_ns, length_ns;
    struct segment previous; /* in the same block */
    struct spool_cursor out;
};

struct trail *trail_new(void) {
    struct trail *trail = g_new0(struct trail, 1);
    trail->out.spool = spool_new();
    return trail;
}

void trail_free(struct trail *trail) {
    spool_free(trail->out.spool);
    g_free(trail);
}

uint64_t trail_add(struct trail *trail, const struct segment *segment) {
    if (!trail) return 0;
    uint8_t *out = spool_write_begin(&trail->out);
    struct segment *previous = &trail->previous;
    if (!trail->out.at) *previous = (struct segment){0};
    bool moved = segment->process != previous->process;
    *out++ = segment->kind | moved * MOVED | (segment->detail ? DETAILED : 0) |
             (segment->wait_ns ? WAITS : 0);
    if (moved) out = varint_put(out, previous->process = segment->process);
    if (segment->detail) out = varint_put(out, segment->detail);
    if (segment->wait_ns) out = varint_put(out, (uint64_t)segment->wait_ns);
    out = varint_put(varint_put(out, segment->site), ++trail->count - segment->parent);
    out = varint_put(out, zigzag((uint64_t)segment->from_ns - (uint64_t)previous->from_ns));
    spool_write_end(&trail->out, varint_put(out, zigzag((uint64_t)segment->first_ns)));
    previous->from_ns = segment->from_ns;
    return trail->count;
}

void trail_end(struct trail *trail, uint64_t segment, int64_t end_ns, int64_t length_ns) {
    spool_flush(&trail->out);
    trail->last = segment;
    trail->end_ns = end_ns;
    trail->length_ns = length_ns;
}

/* Returns the end. Each parent is as a distance. */
static struct segment *read_block(struct spool_cursor *cursor, guint index,
                                  struct segment *segment) {
    cursor->next_block = index;
    spool_read_block(cursor);
    uint32_t process = 0;
    uint64_t from_ns = 0;
    for (struct cursor in = cursor_over(cursor->block, cursor->size); in.at < in.end; segment++) {
        uint8_t head = *in.at++;
        segment->kind = head & KIND;
        segment->process = process = head & MOVED ? (uint32_t)varint_get(&in) : process;
        segment->detail = head & DETAILED ? (uint32_t)varint_get(&in) : 0;
        segment->wait_ns = head & WAITS ? (int64_t)varint_get(&in) : 0;
        segment->site = (uint32_t)varint_get(&in);
        segment->parent = varint_get(&in);
        segment->from_ns = (int64_t)(from_ns += unzigzag(varint_get(&in)));
        segment->first_ns = (int64_t)unzigzag(varint_get(&in));
    }
    return segment;
}

/* The time that a walk has yet to cover. */
struct span {
    int64_t from_ns, to_ns;
};

static void visit_piece(const struct trail_visitor *visitor, struct span *left,
                        const struct segment *segment, bool is_first_part, int64_t from_ns) {
    from_ns = MAX(from_ns, left->from_ns);
    if (from_ns >= left->to_ns) return;
    if (visitor->piece) visitor->piece(visitor->data, segment, is_first_part, from_ns, left->to_ns);
    left->to_ns = from_ns;
}

struct wait {
    uint32_t process, site, command;
    struct span left;
    uint32_t late;
};

static void charge(const struct trail_visitor *visitor, struct wait *wait, int64_t from_ns) {
    from_ns = MAX(from_ns, wait->left.from_ns);
    if (from_ns >= wait->left.to_ns) return;
    visitor->wait(visitor->data, wait->process, wait->site, wait->command,
                  wait->left.to_ns - from_ns);
    wait->left.to_ns = from_ns;
}

/* Where the path comes from a thread, the rest of the wait goes to the command that this held up.
 */
static void follow_wait(const struct trail_visitor *visitor, struct heap *waits, struct wait *wait,
                        const struct segment *segment, uint64_t parent, bool goes_on) {
    if (segment->kind == SEGMENT_COMMAND) {
        wait->command = segment->site;
        charge(visitor, wait, segment->from_ns);
    }
    wait->late += segment->from_ns > wait->left.to_ns;
    if (goes_on && parent && wait->late < MAX_LATE_SEGMENTS &&
        segment->from_ns > wait->left.from_ns)
        return heap_push(waits, -(int64_t)parent, wait);
    charge(visitor, wait, wait->left.from_ns);
    g_free(wait);
}

static void follow_waits(const struct trail_visitor *visitor, struct heap *waits,
                         const struct segment *segment, uint64_t id) {
    while (heap_least(waits) == -(int64_t)id)
        follow_wait(visitor, waits, heap_pop(waits), segment, id - segment->parent,
                    segment->kind == SEGMENT_COMMAND || segment->kind == SEGMENT_MARKER);
    if (!segment->wait_ns) return;
    int64_t return_ns = segment->from_ns + segment->first_ns;
    struct wait wait = {segment->process, segment->site, segment->detail,
                        .left = {return_ns - segment->wait_ns, return_ns}};
    follow_wait(visitor, waits, g_memdup2(&wait, sizeof wait), segment, id - segment->parent, true);
}

void trail_walk(const struct trail *trail, const struct trail_visitor *visitor) {
    struct spool_cursor cursor = {.spool = trail->out.spool};
    struct segment *segments = g_new(struct segment, SPOOL_BLOCK_BYTES / LEAST_SEGMENT_BYTES);
    struct span left = {trail->end_ns - trail->length_ns, trail->end_ns};
    struct heap waits = {0}; /* by the segment that each comes to next */
    uint64_t id = trail->count, on_path = trail->last;
    for (guint block = spool_block_count(cursor.spool); block--;) {
        for (const struct segment *segment = read_block(&cursor, block, segments);
             segment != segments; id--) {
            segment--;
            if (visitor->wait) follow_waits(visitor, &waits, segment, id);
            if (id != on_path) continue;
            visit_piece(visitor, &left, segment, false,
                        segment->from_ns + MAX(segment->first_ns, 0));
            visit_piece(visitor, &left, segment, true, segment->from_ns);
            on_path -= segment->parent;
        }
    }
    visit_piece(visitor, &left, NULL, true, left.from_ns);
    while (waits.count) g_free(heap_pop(&waits));
    g_free(waits.entries);
    g_free(segments);
}
