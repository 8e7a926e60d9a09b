/* The tracks of the page's timeline. */
#pragma once

#include "analyzer/html/page.h"
#include "analyzer/html/spans.h"

enum { MAX_REGION_DEPTH = 8 };

/* In the order in which the page shows those of one thread. Regions have one for each depth. */
enum track_kind {
    TRACK_PATH,
    TRACK_ITERATIONS,
    TRACK_REGIONS,
    TRACK_CALLS = TRACK_REGIONS + MAX_REGION_DEPTH,
    TRACK_POLLS,
    TRACK_SAMPLES,
    TRACK_QUEUE,
    TRACK_IDLE,
    TRACK_UNRECORDED,
    TRACK_KINDS
};

/* What a span of host samples is of. Interned. */
struct host_code {
    const struct frame *line; /* the user's; NULL for no stack */
    const char *callee;       /* or NULL */
    uint64_t blocked;
};

/* What a span of the critical path is of. Interned. */
struct path_part {
    const struct site *site;
    uint32_t kind, is_launch; /* as in struct path_piece */
};

/* Names a track among those of all processes; never 0. */
static inline uint64_t track_key(guint process, enum track_kind kind, uint32_t id) {
    return ((uint64_t)process * (TRACE_MAX_ID + 1) + id) * TRACK_KINDS + kind + 1;
}

struct track {
    guint process;
    enum track_kind kind;
    uint32_t id, device; /* the latter of a queue or of idle time; else 0 */
    const char *label;
    GArray *spans; /* of path_parts, regions, host_codes, gap_reasons, sites, or else texts */
};

/* Sorts the struct tracks, whose spans `spans` holds, and adds them to the page. */
void tracks_write(struct page *page, GArray *tracks, struct spans *spans, uint64_t events_left_out);
