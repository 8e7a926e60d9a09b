/* What a first pass learns about the order of a trace's events, in bounded memory: for each block
 * of them, a watermark, before which nothing in that block or a later one starts.
 *
 * A record is written when its subject has ended, so one long wait would hold back all that
 * happened meanwhile. The events that are written longest after their start are therefore kept
 * whole, as stragglers, and the watermarks do not cover them. */
#pragma once

#include "analyzer/timeline/event.h"

struct straggler {
    uint64_t lag_ns;
    struct event event;
};

struct watermarks {
    GArray *blocks;        /* uint64_t */
    unsigned block_log;    /* a block has 2 to this power of events */
    GArray *stragglers;    /* struct straggler, by ordinal */
    uint64_t least_lag_ns; /* of a straggler */
    uint64_t latest_ns;    /* the latest entry of a call so far */
};

void watermarks_init(struct watermarks *marks);
void watermarks_clear(struct watermarks *marks);

/* Add every event in turn. */
void watermarks_add(struct watermarks *marks, const struct event *event);
void watermarks_finish(struct watermarks *marks);
